"""A template's digest names a call in caches that outlast the process."""

import os
import subprocess
import sys

DIGEST = """
import math, sys, numpy as np, lanefold as lf
from lanefold._staging.templates import split

@lf.struct
class Point:
    x: np.float32
    def twice(self): return 2 * self.x

class Model:
    scale = float(sys.argv[1])
    def op(self, p: Point) -> tuple[Point, float]:
        return p, np.exp(p.x) * math.sqrt(self.scale) if "a" in {"a", "b", "c"} else np.finfo(float).eps

code = lf.LinkedCode("", set_up=lambda module: None)
value = (Model().op, lf.Op("f", result=Point, code=[code]), lf.CountingIterator(3), lf.Target("host"))
print(split(value, lambda _: False)[0].digest())
"""


def test_a_digest_is_the_same_in_another_process():
    def digest(scale, seed):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, "-c", DIGEST, scale], env=environment)

    assert digest("1", seed="1") == digest("1", seed="2") != digest("2", seed="1")
