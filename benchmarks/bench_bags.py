"""Time and peak memory on many bags, at a usual size and at ten times it. Needs Linux's /proc."""

from functools import partial
from pathlib import Path

import numpy as np
from fresh_process import printed_by
from harness import Budget, Case

import oneclass_kit as ok
from oneclass_kit.io import BagSet

PEAK = """
import re, bench_bags
bench_bags.WORK[{work!r}](bench_bags.shifted_bags({count}))
print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024 / 1e6)
"""


def shifted_bags(count):
    """Return bags of 4 x 10 noise. In every second one, the first instance is shifted."""
    bags, labels = np.random.default_rng(0).normal(size=(count, 4, 10)), np.arange(count) % 2
    bags[labels == 1, 0] += 1.5
    return BagSet(list(bags), labels, [str(index) for index in range(count)])


def classify(data):
    model = ok.MILClassifier().fit(data.bags, data.labels)
    assert model.score(data.bags, data.labels) > 0.9


def find(data):
    found = ok.find_instances(data)
    assert np.mean([marks[0] for marks in found.positive[1::2]]) > 0.95 and found.accuracy > 0.9


WORK = {
    "MILClassifier, fit and predict": classify,
    "find_instances, with its cross-validation": find,
    "find_instances, positive bags alone": lambda data: ok.find_instances(data.bags),
}


def cases():
    for (work, call), most in zip(WORK.items(), (10_000, 13_000, 13_000), strict=True):
        for count in (most // 10, most):
            yield Case(f"{work}, {count:,} bags", partial(call, shifted_bags(count)))
        if Path("/proc/self/status").exists():
            code = PEAK.format(work=work, count=most)
            measure = partial(printed_by, code, str(Path(__file__).parent))
            yield Budget(f"{work}, {most:,} bags, whole process", measure, 1000, "MB")
