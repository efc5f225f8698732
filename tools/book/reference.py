"""The API reference: a page for each part of the kit, from the names in its ``__init__.pyi``."""

import inspect
import re
import sys
from collections.abc import Iterator
from types import ModuleType

import oneclass_kit


def reference_pages() -> dict[str, str]:
    """Return the reStructuredText of each page, by file name."""
    parts = list(_parts(oneclass_kit))
    seen: set[int] = set()
    entries = {}
    for part in parts:
        entries[part] = [
            (part.__name__, name, thing)
            for name, thing in _members(part)
            if not inspect.ismodule(thing) and id(thing) not in seen
        ]
        seen.update(id(thing) for *_, thing in entries[part])
    pages = {}
    for part in parts:
        for *_, thing in entries[part]:  # which grows, as results lead to further results
            for result in _returned(thing):
                if id(result) not in seen:
                    seen.add(id(result))
                    entries[part].append((result.__module__, result.__name__, result))
        pages[f"{part.__name__}.rst"] = _page(part, entries[part])
    return pages


def _parts(package: ModuleType) -> Iterator[ModuleType]:
    yield package
    for _, thing in _members(package):
        if inspect.ismodule(thing):
            yield from _parts(thing)


def _members(part: ModuleType) -> list[tuple[str, object]]:
    """List the names in a part's stub, or the functions that a plain module defines."""
    if hasattr(part, "__all__"):
        return [(name, getattr(part, name)) for name in sorted(part.__all__, key=str.lower)]
    functions = inspect.getmembers(part, inspect.isfunction)
    return [(n, f) for n, f in functions if f.__module__ == part.__name__ and n[0] != "_"]


def _returned(thing: object) -> Iterator[type]:
    """Find the kit's classes that a function, or a class's public methods, say that they return."""
    members = inspect.getmembers_static(thing) if inspect.isclass(thing) else [("function", thing)]
    for name, member in members:
        if name[0] != "_" and inspect.isfunction(member):
            for word in re.findall(r"\w+", str(member.__annotations__.get("return", ""))):
                found = getattr(sys.modules[member.__module__], word, None)
                if inspect.isclass(found) and found.__module__.startswith("oneclass_kit."):
                    yield found


def _page(part: ModuleType, entries: list[tuple[str, str, object]]) -> str:
    title = part.__name__.replace("oneclass_kit", "ok")
    lines = [title, "=" * len(title), "", f".. module:: {part.__name__}", "", part.__doc__, ""]
    lines += [".. currentmodule:: None", "", ".. autosummary::", "   :signatures: none", ""]
    lines += [f"   ~{module}.{name}" for module, name, thing in entries if callable(thing)]
    for module, name, thing in entries:
        lines += ["", f".. currentmodule:: {module}", ""]
        if callable(thing):
            lines.append(f".. auto{'class' if inspect.isclass(thing) else 'function'}:: {name}")
        else:
            lines += [f".. data:: {name}", f"   :value: {thing!r}"]
    return "\n".join(lines) + "\n"
