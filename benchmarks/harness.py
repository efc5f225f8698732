"""Timing the kit beside its peers: same process, same threads, accuracy checked."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from numba.core import event

SECONDS_PER_CALLABLE = 0.7  # repeats stop once they have taken this long
MAX_REPEATS = 30


@dataclass
class Case:
    """One piece of work, done by the kit and by its peers.

    `ours` and each of `peers` take no arguments. `target` is the speed-up wanted over the fastest
    peer. ``check(our_result, peer_result)`` is called for each peer; it fails by returning False
    or by an assertion, and may return a few words on the accuracy for the table.
    """

    work: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]] = field(default_factory=dict)
    target: float | None = None
    check: Callable[[Any, Any], Any] | None = None


@dataclass
class Budget:
    """A quantity, such as memory, that ``measure()`` returns, to be kept within `limit`."""

    work: str
    measure: Callable[[], float]
    limit: float
    unit: str


@dataclass
class Row:
    """A line of the table."""

    work: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""
    compilation: str = ""
    accuracy: str = ""
    accurate: bool = True

    HEADER = (
        "| Work | Ours | Fastest peer | Speed-up | Target | Compilation | Accuracy |\n"
        "|---|---|---|---|---|---|---|"
    )

    def __str__(self) -> str:
        cells = self.work, self.ours, self.peer, self.ratio, self.target, self.compilation
        return "| " + " | ".join((*cells, self.accuracy)) + " |"


def best_time(call: Callable[[], Any], clock: Callable[[], float]) -> tuple[float, float, Any]:
    """Return the best time of several calls, the time spent compiling, and the result."""
    compilation = event.TimingListener()
    times: list[float] = []
    with event.install_listener("numba:compiler_lock", compilation):
        start = clock()
        result = call()
        first = clock() - start
    compiling = compilation.duration if compilation.done else 0.0
    if not compiling and first > 2 * SECONDS_PER_CALLABLE:  # too long for warming up to matter
        return first, 0.0, result
    while sum(times) < SECONDS_PER_CALLABLE and len(times) < MAX_REPEATS:
        start = clock()
        call()
        times.append(clock() - start)
    return min(times), compiling, result


def run(case: Case | Budget, clock: Callable[[], float] = time.perf_counter) -> Row:
    """Measure one case."""
    if isinstance(case, Budget):
        value = case.measure()
        target = _verdict(f"≤ {case.limit:,g} {case.unit}", value <= case.limit)
        return Row(case.work, f"{_rounded(value)} {case.unit}", target=target)
    seconds, compiling, result = best_time(case.ours, clock)
    row = Row(case.work, _duration(seconds), compilation=_duration(compiling) if compiling else "")
    peers = {name: best_time(call, clock) for name, call in case.peers.items()}
    if not peers:
        return row
    fastest = min(peers, key=lambda name: peers[name][0])
    ratio = peers[fastest][0] / seconds
    row.peer, row.ratio = f"{fastest}, {_duration(peers[fastest][0])}", f"{_rounded(ratio)}x"
    if case.target is not None:
        row.target = _verdict(f"{case.target:g}x", ratio >= case.target)
    if case.check is not None:
        checks = {name: _checked(case.check, result, peer[2]) for name, peer in peers.items()}
        failures = [
            f"**differs from {name}** {note}" for name, (ok, note) in checks.items() if not ok
        ]
        row.accurate = not failures
        row.accuracy = "; ".join(failures) or checks[fastest][1] or "checked"
    return row


def _checked(check: Callable[[Any, Any], Any], ours: Any, theirs: Any) -> tuple[bool, str]:
    try:
        outcome = check(ours, theirs)
    except AssertionError as failure:
        return False, " ".join(str(failure).split())[:80]
    if isinstance(outcome, str):
        return True, outcome
    return outcome is None or bool(outcome), ""


def _verdict(target: str, met: bool) -> str:
    return f"{target}, {'met' if met else '**missed**'}"


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _duration(seconds: float) -> str:
    return f"{_rounded(seconds)} s" if seconds >= 1 else f"{_rounded(1000 * seconds)} ms"
