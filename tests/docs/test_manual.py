"""The manual against the code: its blocks, links and names. CMakeLists.txt runs the C and C++ blocks."""

import importlib.util
import re
import shutil
import subprocess
import sys
from pathlib import Path

import lanefold as lf
import pytest
from claims import split_claims
from pages import PAGES, PROJECT, blocks_by_page, blocks_of, prose_of
from run_python import run_page

RUN_MARKS = {"c host", "cpp host", "cpp cuda", "cpp mpi"} | {
    f"python {place}" for place in ("host", "nvrtc", "cuda", "mpi", "torch", "jax")
}
UNCHECKED_MARKS = {"sh", "text"}

# Other libraries' names, and those that are put together at run time.
NAMES_NOT_IN_SOURCES = {"cudaLimitMallocHeapSize", "no_grad", "op_1_entry", "op_2_source", "sm_NN"}
NAMES_NOT_IN_SOURCES |= {"gc_safe", "LockOSThread"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))


def each_page_with(mark):
    pages = blocks_by_page(mark)
    return pytest.mark.parametrize("blocks", pages.values(), ids=[page.name for page in pages])


@pytest.fixture(scope="module")
def files():
    folders = ["benchmarks", "c_api", "cmake", "examples", "include", "python", "scripts", "src", "tests"]
    paths = [path for folder in folders for path in (PROJECT / folder).rglob("*")]
    paths += [PROJECT / name for name in ("CMakeLists.txt", "Makefile", "pyproject.toml", ".ci/run")]
    return [path for path in paths if path.is_file() and path.suffix not in (".md", ".pyc")]


@pytest.fixture(scope="module")
def sources(files):
    return "\n".join(f"{path.name}\n{path.read_text(errors='ignore')}" for path in files)


@pytest.fixture(scope="module")
def words(sources):
    return set(re.findall(r"\w+", sources))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(page):
    targets = [
        link.partition("#") for link in re.findall(r"\]\((\S+?)\)", re.sub("`.*?`", "", prose_of(page)))
    ]
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in targets]


@each_page
def test_each_block_is_run_or_marked_as_something_else(page):
    for block in blocks_of(page):
        if block.mark in RUN_MARKS:
            assert any(split_claims(line)[1] for line in block.lines), f"{block} states no result"
        elif excerpt := re.fullmatch(r"\w+ from=(\S+)", block.mark):
            original = (PROJECT / excerpt[1]).read_text()
            assert "\n".join(block.lines) in original, f"{block} is not in {excerpt[1]}"
        else:
            assert block.mark in UNCHECKED_MARKS, f"{block} needs a mark: see docs/architecture.md"


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links_of(page):
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{target.name} has no heading for #{anchor}"


def test_the_readme_links_to_each_page():
    readme, *others = PAGES
    assert set(others) <= {target for target, _ in links_of(readme)}


def test_pages_that_the_sources_cite_exist(sources):
    cited = set(re.findall(r"\bdocs/[\w-]+\.md", sources))
    assert [name for name in cited if not (PROJECT / name).exists()] == []


@each_page
def test_names_that_a_page_cites_are_in_the_sources(page, words):
    # Less a command's flags, which are not whole names.
    spans = [span for span in re.findall("`(.*?)`", prose_of(page)) if not re.search("(^|[ =])-[-D]", span)]
    # Only whole names with an underscore or a hump, which leaves out `_by_key` and plain words.
    names = re.findall(r"\b[A-Za-z]\w*(?:_[A-Za-z]|[a-z][A-Z])\w*(?<!_)\b", " ".join(spans))
    assert set(names) - words - NAMES_NOT_IN_SOURCES == set()


@each_page
def test_files_that_a_page_cites_exist(page, files):
    for name in re.findall(r"`([\w/]+\.(?:c|h|cpp|hpp|cu|py|txt))`", prose_of(page)):
        assert any(path.match(name) for path in files), name


@each_page_with("python host")
def test_python_on_the_host(blocks):
    run_page(blocks)


@each_page_with("python nvrtc")
def test_python_with_nvrtc(blocks):
    try:
        run_page(blocks)
    except lf.UnavailableError as missing:
        pytest.skip(str(missing))


@pytest.mark.gpu
@each_page_with("python cuda")
def test_python_on_a_gpu(blocks):
    if not lf.is_available("cuda"):
        pytest.skip("needs a GPU")
    pytest.importorskip("cupy")
    run_page(blocks)


@pytest.mark.frameworks
@each_page_with("python torch")
def test_python_with_pytorch(blocks):
    pytest.importorskip("torch")
    run_page(blocks)


@pytest.mark.frameworks
@each_page_with("python jax")
def test_python_with_jax(blocks):
    pytest.importorskip("jax")
    run_page(blocks)


def test_python_on_two_ranks():
    if shutil.which("mpirun") is None or importlib.util.find_spec("mpi4py") is None:
        pytest.skip("needs mpirun and mpi4py")
    # Under `-m mpi4py`, a rank that fails ends those that wait for it.
    script = [sys.executable, "-m", "mpi4py", Path(__file__).with_name("run_python.py"), "python mpi"]
    run = subprocess.run([PROJECT / "scripts/run-ranks", "2", *script], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert run.stdout.count("ran docs/mpi.md") == 2
