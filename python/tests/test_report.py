"""`python -m lanefold`, on machines that lack one thing or another."""

import os
import shutil
import subprocess
import sys

import lanefold as lf
import pytest

# As much of libcuda.so.1 as the report asks.
DRIVER = """
#include <stddef.h>
#include <string.h>
extern "C" {
int cuInit(unsigned) { return STATUS; }
int cuGetErrorString(int, const char** text) { *text = "no device is detected"; return 0; }
int cuDriverGetVersion(int* version) { *version = VERSION; return 0; }
int cuDeviceGetCount(int* count) { *count = 2; return 0; }
int cuDeviceGetName(char* name, int, int device) { strcpy(name, device ? "Second" : "First"); return 0; }
int cuDeviceGetAttribute(int* value, int which, int) { *value = which == 75 ? 8 : 6; return 0; }
int cuDeviceTotalMem_v2(size_t* bytes, int) { *bytes = size_t{24} << 30; return 0; }
}
"""


@pytest.fixture
def report(tmp_path):
    """Runs the command with these variables set, or unset by None. Gives its words, on one line."""

    def run(**changes):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("LANEFOLD_C")}
        settings = {**inherited, "LANEFOLD_CACHE_DIR": tmp_path / "cache", **changes}
        environment = {name: str(value) for name, value in settings.items() if value is not None}
        done = subprocess.run([sys.executable, "-m", "lanefold"], env=environment, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return " ".join(done.stdout.decode().split())

    return run


def loader_path(first):
    return os.pathsep.join(filter(None, [str(first), os.environ.get("LD_LIBRARY_PATH")]))


def fake_driver(folder, status=0, version=12040):
    options = [f"-DSTATUS={status}", f"-DVERSION={version}", "-shared", "-fPIC", "-xc++", "-"]
    subprocess.run(["c++", *options, "-o", folder / "libcuda.so.1"], input=DRIVER.encode(), check=True)
    return loader_path(folder)


def test_names_what_it_finds_and_writes_nothing(report, tmp_path):
    text = report()
    assert text.startswith(f"Lanefold {lf.__version__} ")
    assert "host available simulator available" in text
    assert f"Host compiler {shutil.which('c++')} " in text
    assert f"Folder {tmp_path / 'cache'} Entries 0, in 0.0 of 1024 MiB" in text
    assert not list(tmp_path.iterdir())


def test_with_no_driver_no_toolkit_no_compiler_and_no_home(report, tmp_path):
    (tmp_path / "libcuda.so.1").touch()  # It hides any real one.
    absent = tmp_path / "absent"
    text = report(
        LD_LIBRARY_PATH=loader_path(tmp_path),
        PATH=absent,
        LANEFOLD_NVRTC=absent,
        LANEFOLD_NVDISASM=absent,
        LANEFOLD_CACHE_DIR=None,
        XDG_CACHE_HOME=None,
        HOME=None,
    )
    for words in [
        "cuda missing: it needs a GPU and NVRTC",
        "host missing: it needs a host compiler",
        "simulator missing: it needs a host compiler",
        "GPU missing: the NVIDIA driver was not found: install it",
        'Host compiler missing: the host C++ compiler "c++" was not found: install g++',
        "NVRTC missing: NVRTC was not found: install the CUDA toolkit",
        "[cu13]",
        "nvJitLink missing",
        "CUB's headers missing",
        "set LANEFOLD_NVDISASM",
        "Folder missing: HOME is not set",
        f"LANEFOLD_NVRTC {absent}",
    ]:
        assert words in text


def test_with_a_driver_but_no_gpu(report, tmp_path):
    text = report(LD_LIBRARY_PATH=fake_driver(tmp_path, status=100))
    assert "cuda missing" in text
    assert "GPU missing: the NVIDIA driver finds no GPU: see what nvidia-smi lists" in text
    assert "no device is detected" in text


def test_lists_each_gpu_of_an_old_driver(report, tmp_path):
    text = report(LD_LIBRARY_PATH=fake_driver(tmp_path, version=11080))
    assert "Driver for CUDA 11.8 Update it: CUDA 12.0 is needed." in text
    assert "GPU 0 First, sm_86, 24 GiB GPU 1 Second, sm_86, 24 GiB" in text


def test_with_nvrtc_but_no_nvjitlink(report, tmp_path):
    text = report(LD_LIBRARY_PATH=fake_driver(tmp_path), LANEFOLD_NVJITLINK=tmp_path / "absent")
    if "NVRTC missing" in text:
        pytest.skip("needs NVRTC")
    assert "nvJitLink missing: nvJitLink, which linked code needs, was not found: install" in text
    nvrtc = text.partition("Compilers")[2].partition("nvJitLink")[0]
    assert "libnvrtc.so" in nvrtc
    assert ("too new for the driver" in nvrtc) == ("(12." not in nvrtc)


def test_with_a_compiler_that_does_not_run_and_a_bad_setting(report):
    text = report(LANEFOLD_CXX="false", LANEFOLD_BACKEND="gpu")
    assert "false does not run. Set LANEFOLD_CXX" in text
    assert "LANEFOLD_BACKEND must be 'host' or 'simulator', not 'gpu'" in text


def test_with_a_cache_that_cannot_be_written(report, tmp_path):
    (tmp_path / "file").touch()  # Unlike a folder's mode, this stops root too.
    text = report(LANEFOLD_CACHE_DIR=tmp_path / "file" / os.fsdecode(b"caf\xe9"))
    assert "cannot be written. Every process compiles anew. Set LANEFOLD_CACHE_DIR" in text


def test_with_a_cache_that_others_can_write(report, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache").chmod(0o777)
    assert "because other users can write to it" in report()


def test_with_the_cache_turned_off(report):
    assert "It is turned off" in report(LANEFOLD_CACHE=0)


@pytest.mark.gpu
def test_with_a_gpu(report):
    properties = pytest.importorskip("cupy").cuda.runtime.getDeviceProperties(0)
    text = report()
    assert "cuda available" in text
    assert f"GPU 0 {properties['name'].decode()}, sm_{properties['major']}{properties['minor']}, " in text
    assert "libnvrtc.so" in text
    assert "finds no GPU" in report(CUDA_VISIBLE_DEVICES="")
