"""The package's shape: imports run one way, and importing it loads nothing heavy."""

import re
import subprocess
import sys
from pathlib import Path

import fhlib

LAYERS = [
    {"checks", "storage", "fingerprint", "weight_cache", "compiled", "threads"}
    | {"advice", "progress"},
    {"kernels"},
    {"linalg", "imaging"},
    {"methods", "datasets"},
    {"experiments"},
    {"portraits"},
    {"explore", "classroom"},
    {"cli"},
    {"__main__", "__init__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def test_imports_only_point_down():
    package = Path(fhlib.__file__).parent
    for path in package.rglob("*.py"):
        owner = path.relative_to(package).parts[0].removesuffix(".py")
        for used in re.findall(r"^\s*(?:from|import) fhlib\.(\w+)", path.read_text("utf-8"), re.M):
            is_plumbing = LEVEL[used] == 0
            assert used == owner or is_plumbing or LEVEL[used] < LEVEL[owner], (path, used)


def test_importing_loads_no_heavy_library():
    program = "import sys, fhlib, fhlib.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"sklearn", "numba", "matplotlib", "pandas", "torch", "scipy"} & set(loaded)


def test_every_public_name_loads():
    for package in (fhlib, fhlib.explore):
        assert all(getattr(package, name) is not None for name in package.__all__)
