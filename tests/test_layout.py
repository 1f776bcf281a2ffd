"""The package's shape: imports run one way, and importing it loads nothing heavy."""

import ast
import subprocess
import sys
from pathlib import Path

import fhlib

LAYERS = [
    {"checks", "storage", "fingerprint", "weight_cache", "compiled", "threads"}
    | {"advice", "progress"},
    {"kernels"},
    {"linalg", "penalties", "imaging"},
    {"damage"},
    {"methods", "datasets"},
    {"experiments"},
    {"portraits"},
    {"explore", "classroom"},
    {"cli"},
    {"__main__", "__init__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


PACKAGE = Path(fhlib.__file__).parent


def rooms_used(source):
    """The top-level parts of fhlib that a file imports. The package's own names are at the top."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            stem = [node.module] if isinstance(node, ast.ImportFrom) else []
            for alias in node.names:
                top, room, *_ = *".".join([*stem, alias.name]).split("."), "__init__"
                if top == "fhlib":
                    yield (
                        room
                        if (PACKAGE / room).exists() or (PACKAGE / f"{room}.py").exists()
                        else "__init__"
                    )


def test_every_way_of_importing_is_seen():
    source = (
        "import fhlib, os\nfrom fhlib import LcR, cli\ndef f():\n import fhlib.methods.base as b"
    )
    assert list(rooms_used(source)) == ["__init__", "__init__", "cli", "methods"]


def test_imports_only_point_down():
    for path in PACKAGE.rglob("*.py"):
        owner = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for used in rooms_used(path.read_text("utf-8")):
            assert used == owner or LEVEL[used] == 0 or LEVEL[used] < LEVEL[owner], (path, used)


def test_only_the_kernels_are_compiled():
    users = {
        p.parent.name
        for p in PACKAGE.rglob("*.py")
        if "compiled" in rooms_used(p.read_text("utf-8"))
    }
    assert users == {"kernels"}


def test_importing_loads_no_heavy_library():
    program = "import sys, fhlib, fhlib.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"sklearn", "numba", "matplotlib", "pandas", "torch", "scipy"} & set(loaded)


def test_every_public_name_loads():
    for package in (fhlib, fhlib.explore):
        assert all(getattr(package, name) is not None for name in package.__all__)
