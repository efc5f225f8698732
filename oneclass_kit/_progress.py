"""Progress bars, and the one switch that turns them off."""

import os
import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

_shown = os.environ.get("ONECLASS_KIT_PROGRESS") != "0"


def show_progress(shown: bool) -> None:
    """Turn every progress bar of the kit on or off.

    Parameters
    ----------
    shown : bool
        Bars start on, unless the environment has ``ONECLASS_KIT_PROGRESS=0``.
    """
    global _shown
    _shown = shown


def progress_is_shown() -> bool:
    """Tell whether bars are on, for a library that draws its own."""
    return _shown


def progress(items: Iterable[T], description: str | None, total: int | None = None) -> Iterable[T]:
    """Wrap `items` in a bar that appears after a second. No description means no bar."""
    if not _shown or description is None:
        return items
    from tqdm import tqdm

    # A notebook paints stderr red, and the strip would outlast the bar.
    stream = sys.stdout if type(sys.stdout).__module__.startswith("ipykernel") else sys.stderr
    return tqdm(items, desc=description, total=total, delay=1, leave=False, file=stream)
