"""Imports point one way, and importing the kit loads nothing heavy."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import oneclass_kit as ok

PACKAGE = Path(ok.__file__).parent
LEVELS = {
    "datasets": 0,
    "plots": 0,
    "solvers": 1,
    "models": 2,
    "results": 3,
    "vision": 4,
    "storage": 5,
    "experiments": 5,
    "widgets": 6,
    "course": 7,
}
PEERS = {"cv2", "cvxpy", "pinball", "pyqreg2", "pyrpca"}


def imported_names(path):
    """Yield the dotted name of all that a module imports, at its top or in a function."""
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def may_import(part, other):
    """The private modules at the top of the package are below everything."""
    if other == part or other.startswith("_"):
        return True
    return part in LEVELS and other in LEVELS and LEVELS[other] < LEVELS[part]


def test_each_part_imports_only_from_below():
    wrong = []
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in imported_names(path):
            top, _, rest = name.partition(".")
            other = rest.partition(".")[0]
            if top in PEERS:
                wrong.append(f"{path.name} imports the peer {name}")
            elif top == "oneclass_kit" and not may_import(part, other):
                wrong.append(f"{part}/{path.name} imports {name}")
    assert not wrong


def test_importing_the_kit_loads_no_heavy_library():
    heavy = {"IPython", "matplotlib", "numba", "pandas", "skimage", "sklearn", "torch"}
    code = "import sys, oneclass_kit; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not heavy & set(loaded.decode().split())


@pytest.mark.parametrize("part", [part for part in LEVELS if (PACKAGE / part).is_dir()])
def test_every_public_name_loads_and_is_documented(part):
    module = getattr(ok, part)
    assert module.__all__
    for name in module.__all__:
        value = getattr(module, name)
        assert not callable(value) or value.__doc__, name
