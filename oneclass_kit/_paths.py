"""Where the lessons and the built-in data are, in a checkout and in an installed wheel."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """Return the folder "data" or "notebooks" that comes with the kit."""
    package = Path(__file__).parent
    in_wheel = package / "_shipped" / folder
    return in_wheel if in_wheel.is_dir() else package.parent / folder
