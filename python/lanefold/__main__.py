"""`python -m lanefold` prints what Lanefold finds on this machine, and what is missing."""

import argparse
import sys

from lanefold._runtime.report import report

if __name__ == "__main__":
    argparse.ArgumentParser(prog="python -m lanefold", description=__doc__).parse_args()
    # A path can hold what the terminal's encoding cannot.
    encoding = sys.stdout.encoding
    print(report().encode(encoding, "backslashreplace").decode(encoding))
