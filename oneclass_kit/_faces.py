"""Each part's ``__init__.pyi`` is its public face. This loads those names when first used."""

import ast
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any


def public_face(package: str, init_file: str) -> tuple[Callable, Callable, list[str]]:
    """Return a package's ``__getattr__``, ``__dir__`` and ``__all__``, as its stub lists them."""
    stub = ast.parse(Path(init_file).with_suffix(".pyi").read_bytes())
    homes = {
        alias.name: "." * line.level + (line.module or "")
        for line in stub.body
        if isinstance(line, ast.ImportFrom)
        for alias in line.names
    }

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"{package} has no attribute {name!r}")
        home = import_module(homes[name], package)
        if hasattr(home, "__path__") and name not in vars(home):  # the name is itself a module
            value = import_module(f".{name}", home.__name__)
        else:
            value = getattr(home, name)
        setattr(sys.modules[package], name, value)
        return value

    return load, lambda: sorted(homes), sorted(homes)
