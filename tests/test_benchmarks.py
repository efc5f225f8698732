import importlib
from itertools import count
from pathlib import Path

import pytest


@pytest.fixture
def harness(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return importlib.import_module("harness")


def test_the_fastest_peer_sets_the_ratio_and_a_wrong_result_is_flagged(harness):
    clock = count().__next__

    def taking(ticks, result):
        return lambda: [clock() for _ in range(ticks - 1)] and result

    peers = {"slow": taking(12, "right"), "quick": taking(6, "wrong")}
    row = harness.run(harness.Case("work", taking(2, "right"), peers, 4, str.__eq__), clock)
    assert (row.peer, row.ratio, row.target) == ("quick, 6 s", "3x", "4x, **missed**")
    assert not row.accurate and "quick" in row.accuracy
