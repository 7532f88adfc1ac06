"""Refuses, before anything is fetched, a system or a Python that newsrank can't be installed on.

Any Python 3 must be able to run this file.
"""

import platform
import shutil
import sys

OLDEST, NEWEST = (3, 11), (3, 14)
SYSTEMS = [("Linux", "x86_64"), ("Linux", "aarch64"), ("Darwin", "arm64")]


def why_not(system, machine, python, has_compiler):
    if (system, machine) not in SYSTEMS:
        hint = " On Windows, use WSL 2." if system not in ("Linux", "Darwin") else ""
        return "newsrank needs Linux on x86-64 or 64-bit Arm, or a Mac with Apple silicon." + hint
    if not OLDEST <= python <= NEWEST:
        return "newsrank needs Python 3.11 to 3.14. Name one: make PYTHON=python3.11"
    if (machine == "aarch64" or python == NEWEST) and not has_compiler:
        return "On Arm Linux and on Python 3.14 some packages are built from source: install a C++ compiler."
    return None


if __name__ == "__main__":
    sys.exit(why_not(platform.system(), platform.machine(), sys.version_info[:2], shutil.which("c++")))
