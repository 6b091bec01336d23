"""Checks the installed Python package: that it holds only what it should, and that it computes."""

import re
import sys
from importlib.metadata import distribution
from pathlib import Path

import lanefold as lf
import lanefold.compute
import numpy as np

EXPECTED_FILES = re.compile(
    r"lanefold-.*\.dist-info/.*"
    r"|lanefold/(.*\.py[ci]?|py\.typed|_native\..*so|liblanefold\.so\.\d+)"
    r"|lanefold\.libs/libgomp-.*"
)

package = Path(lanefold.__file__).parent
assert Path(__file__).resolve().parents[2] not in package.parents, f"{package} is in the checkout"
assert (package / "py.typed").exists()

installed = distribution("lanefold")
strays = [str(file) for file in installed.files if not EXPECTED_FILES.fullmatch(str(file))]
assert not strays, f"the wheel should not hold {strays}"
assert installed.version == lf.__version__

items = np.array([3, 1, 4], np.int32)
assert lf.inclusive_scan(items).tolist() == [3, 4, 8]
assert lf.reduce(items, op=lambda a, b: a if a < b else b, backend="simulator") == 1

# The plan throws with the system's C++ runtime, and a manylinux wheel catches with its own.
try:
    lf.gather(items, np.array([7]))
except lf.Error as error:
    assert "7" in str(error), error
else:
    sys.exit("a bad index was not refused")

print(f"lanefold {lf.__version__} works from {package}, under Python {sys.version.split()[0]}")
