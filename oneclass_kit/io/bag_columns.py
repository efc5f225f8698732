"""Which column names the bag, which holds the label, and which label is the positive one."""

import re
from typing import Any, Literal

import numpy as np
import pandas as pd

from .sheet import Column, Sheet, notify

_BAG_HEADING = re.compile(r"(bag|molecule|group)_?(s|ids?|name|number|no|index)?")
_LABEL_HEADING = re.compile(r"(bag_?|instance_?)?(labels?|class|target)")
_POSITIVE = re.compile(r"1|\+|y|yes|t|true|pos|positive|present|active|good")
_NEGATIVE = re.compile(r"0|-1|-|n|no|f|false|absent|inactive|bad|other|background|(neg|non|not).*")


def find_roles(
    sheet: Sheet, bag: Column | None, label: Column | Literal[False] | None
) -> tuple[int, int | None]:
    """Return the positions of the bag's and the label's column, or ask for them."""
    label_at = None if label is None or label is False else sheet.find(label)
    if bag is not None:
        bag_at = sheet.find(bag)
    elif sheet.has_header:
        bag_at = _only(sheet, _headed(sheet, _BAG_HEADING, label_at), "bag")
    else:
        bag_at, usual_label_at = _usual_layout(sheet)
        label_at = usual_label_at if label is None else label_at
    if label is None and label_at is None:
        label_at = _find_label(sheet, bag_at)
    if bag_at == label_at:
        raise ValueError("The bag and the label cannot be the same column. Pass bag= and label=.")
    return bag_at, label_at


def role_columns(sheet: Sheet) -> list[int]:
    """List every column headed like a bag or a label: as a feature it would give labels away."""
    return _headed(sheet, _BAG_HEADING) + _headed(sheet, _LABEL_HEADING)


def filled_text(sheet: Sheet, position: int) -> np.ndarray:
    """Return a column of names, in which 12.0 is 12 and an empty cell is an error."""
    cells = sheet.text(position)
    if not all(cells):
        raise ValueError(
            f"{sheet.place(list(cells).index(''), position)} is empty. "
            "Every row needs its bag, and its label if any row has one."
        )
    for cell in set(cells):
        if re.fullmatch(r"-?\d+[.,]0*|-?\d\.\d+[eE]\+\d\d", cell):
            number = float(cell.replace(",", "."))
            cells[cells == cell] = f"{number:.0f}" if number.is_integer() else cell
    return cells


def read_labels(sheet: Sheet, position: int, positive: Any) -> np.ndarray:
    """Return 1 for each row of the positive class, and 0 for the others."""
    cells = _label_text(filled_text(sheet, position))
    classes = pd.Series(cells).value_counts().index.tolist()
    unknown = sheet.missing(position) & (cells != "none")
    if unknown.any() or (len(classes) > 2 and positive is None):
        row = int((unknown if unknown.any() else cells == classes[-1]).argmax())
        raise ValueError(
            f"{sheet.place(row, position)} holds the label {cells[row]!r}, but labels must be of "
            "two classes. Mend it, or name the class to set against the rest with positive=."
        )
    if positive is not None:
        wanted = _label_text([f"{positive:g}" if isinstance(positive, float) else str(positive)])[0]
        if wanted not in classes:
            raise ValueError(f"No row has the label {positive!r}. There are {classes[:10]}.")
        return (cells == wanted).astype(int)

    leaning = {c: bool(_POSITIVE.fullmatch(c)) - bool(_NEGATIVE.fullmatch(c)) for c in classes}
    if len(classes) == 1:
        return np.full(len(cells), int(leaning[classes[0]] >= 0))
    if set(classes) == {"1", "2"}:
        leaning["1"] = 0
    low, high = sorted(classes, key=lambda name: (leaning[name], name))
    if leaning[low] == leaning[high]:
        notify(f"Took {high!r} as the positive class. If it is {low!r}, pass positive={low!r}.")
    return (cells == high).astype(int)


def _label_text(cells: Any) -> np.ndarray:
    plain = [re.sub(r"^\+(?=\d)", "", cell.lower().replace("−", "-")) for cell in cells]
    return np.array(plain, dtype=object)


def _headed(sheet: Sheet, heading: re.Pattern[str], other: int | None = None) -> list[int]:
    return [i for i, key in enumerate(sheet.keys) if heading.fullmatch(key) and i != other]


def _only(sheet: Sheet, candidates: list[int], role: str) -> int:
    if len(candidates) != 1:
        raise ValueError(
            f"Cannot tell which column is the {role}. Name it with {role}=. "
            + sheet.describe_columns()
        )
    return candidates[0]


def _find_label(sheet: Sheet, bag_at: int) -> int | None:
    if headed := _headed(sheet, _LABEL_HEADING, bag_at):
        return _only(sheet, headed, "label")
    bags = sheet.text(bag_at)
    for position, key in enumerate(sheet.keys):
        if position != bag_at and sheet.cells.iloc[:, position].nunique() == 2:
            if key == "y" and "x" not in sheet.keys:
                return position
            if len(set(zip(bags, sheet.text(position), strict=True))) == len(set(bags)):
                raise ValueError(
                    f"Column {sheet.heading(position)} has two values, one for each bag. If it "
                    "is the label, name it with label=. If there are no labels, pass label=False."
                )
    return None


def _usual_layout(sheet: Sheet) -> tuple[int, int]:
    """Recognise ``label, bag, features`` and UCI's ``bag, instance, features, label``."""
    last = sheet.cells.shape[1] - 1

    def is_label(position: int) -> bool:  # a few slips are left for `read_labels` to name
        commonest = pd.Series(sheet.text(position)).value_counts(normalize=True)[:2]
        return bool(commonest.sum() >= 0.9)

    def is_name(position: int) -> bool:
        return not (sheet.numbers(position) % 1 > 0).any()

    if last >= 2 and is_label(0) and is_name(1):
        return 1, 0
    if last >= 2 and is_label(last) and np.isnan(sheet.numbers(0)).all():
        return 0, last
    raise ValueError(
        "The columns are not label, bag, features. Name them with bag= and label= (False if "
        f"there are no labels). {sheet.describe_columns()}"
    )
