"""Trying a learner's function on several inputs, and saying what is wrong but not the answer."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True)
class Case:
    """One input on which an answer is tried.

    Attributes
    ----------
    description : str
        What is special about the input, such as "negative entries".
    args : tuple
        The arguments of the learner's function.
    expected : number, array or tuple of those
        The right result. A tuple stands for several results.
    advice : str
        A nudge that is shown if the case fails.
    verify : callable, optional
        In place of `expected`, where several results are right: takes the result, and returns
        what is wrong with it, or None.
    """

    description: str
    args: tuple
    expected: Any = None
    advice: str = ""
    verify: Callable[[Any], str | None] | None = None


@dataclass(frozen=True)
class Verdict:
    """How an answer fared: a `status`, and a `message` for the learner."""

    status: Literal["correct", "wrong", "unanswered"]
    message: str


@dataclass(frozen=True)
class Exercise:
    """A coding exercise: a function that builds its `cases`, and the tolerance of a match."""

    cases: Callable[[], Sequence[Case]]
    rtol: float = 1e-6
    atol: float = 1e-8

    def judge(self, answer: Callable[..., Any]) -> Verdict:
        """Try `answer` on every case, and describe the first failure."""
        if not callable(answer):
            return Verdict("wrong", "Not yet: pass the function itself, without calling it.")
        cases = self.cases()
        faults = [self._fault(answer, case) for case in cases]
        if all(fault == _NO_RESULT for fault in faults):
            return Verdict(
                "unanswered",
                "Not answered yet. Replace the ... with code that returns the result, "
                "and run both cells again.",
            )
        for case, fault in zip(cases, faults, strict=True):
            if fault:
                score = f"Not yet: {faults.count(None)} of {len(cases)} cases pass."
                detail = f'In the case "{case.description}": {fault} {case.advice}'
                return Verdict("wrong", f"{score}\n{detail.strip()}")
        return Verdict("correct", f"Correct: all {len(cases)} cases pass.")

    def _fault(self, answer: Callable[..., Any], case: Case) -> str | None:
        args = deepcopy(case.args)
        try:
            with np.errstate(all="ignore"):
                result = answer(*args)
        except Exception as error:
            return f"your function raised {type(error).__name__} ({error})."
        if result is None or result is ...:
            return _NO_RESULT
        if case.verify is None:
            fault = self._compare(result, case.expected)
        else:
            try:
                fault = case.verify(result)
            except (TypeError, ValueError, IndexError, KeyError, AttributeError):
                fault = "the result does not have the type or shape that the exercise asks for."
        if not fault and _was_changed(args, case.args):
            return "the result is right, but your function changed its input. Work on a copy."
        return fault or None

    def _compare(self, result: Any, expected: Any) -> str | None:
        if not isinstance(expected, tuple):
            return self._compare_arrays(result, np.asarray(expected, dtype=float))
        if not isinstance(result, tuple | list) or len(result) != len(expected):
            return f"the function should return {len(expected)} results."
        for number, pair in enumerate(zip(result, expected, strict=True), start=1):
            if fault := self._compare(*pair):
                return f"in result {number} of {len(expected)}, {fault}"
        return None

    def _compare_arrays(self, result: Any, expected: np.ndarray) -> str | None:
        try:
            got = np.asarray(result, dtype=float)
        except (TypeError, ValueError):
            return f"the result is a {type(result).__name__}, not a number or an array of numbers."

        def close(a: Any, b: Any) -> np.ndarray:
            return np.isclose(a, b, rtol=self.rtol, atol=self.atol, equal_nan=True)

        if got.shape == expected.shape and close(got, expected).all():
            return None
        if got.T.shape == expected.shape and close(got.T, expected).all():
            return "the result is transposed."
        if got.shape != expected.shape:
            return f"the result is {_kind(got)}, and should be {_kind(expected)}."
        if not np.isfinite(got[np.isfinite(expected)]).all():
            return "the result holds NaN or infinity. Is something divided by zero?"
        if close(np.abs(got), np.abs(expected)).all():
            return "the size is right, but the sign is wrong."
        if got.size > 1 and np.isfinite(expected).all() and np.ptp(got) and np.ptp(expected):
            if close(got * np.linalg.norm(expected) / np.linalg.norm(got), expected).all():
                return "the result is off by a constant factor."
            if close(got - np.mean(got - expected), expected).all():
                return "the result is off by an added constant."
        if got.size == 1:
            return f"your result, {got.item():.6g}, is not right."
        wrong = np.argwhere(~close(got, expected))
        return f"{len(wrong)} of {got.size} entries are wrong, the first at {wrong[0].tolist()}."


_NO_RESULT = "your function returned nothing."


def _kind(array: np.ndarray) -> str:
    return f"an array of shape {array.shape}" if array.ndim else "a single number"


def _was_changed(after: Any, before: Any) -> bool:
    if isinstance(before, tuple | list):
        return len(after) != len(before) or any(map(_was_changed, after, before))
    return isinstance(before, np.ndarray) and after.tobytes() != before.tobytes()


def find_exercise(name: str) -> Exercise:
    """Return the exercise that a name such as "01.soft_threshold" stands for."""
    lesson, _, key = name.partition(".")
    module = f"{__package__}.exercises.lesson{lesson}"
    exercises = import_module(module).EXERCISES if find_spec(module) else {}
    if key not in exercises:
        known = ", ".join(f"{lesson}.{key}" for key in exercises) or "none"
        raise ValueError(f"There is no exercise {name!r}. Those of lesson {lesson}: {known}.")
    return exercises[key]


def check(exercise: str | Exercise, answer: Callable[..., Any]) -> None:
    """Try the answer to a coding exercise, and print how it fared.

    A wrong or missing answer raises nothing, so that Run All goes on.

    Parameters
    ----------
    exercise : str or Exercise
        The name that the lesson gives, such as "01.soft_threshold", or an exercise of your own.
    answer : callable
        The learner's function.
    """
    if isinstance(exercise, str):
        exercise = find_exercise(exercise)
    print(exercise.judge(answer).message)
