"""Peak resident memory, at a usual size and at ten times it. Needs Linux's /proc."""

from functools import partial
from pathlib import Path

from fresh_process import printed_by
from harness import Budget

PRELUDE = """
import re, numpy as np, oneclass_kit as ok
def resident(field):
    return 1024 * int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
rng = np.random.default_rng(0)
"""

RPCA = """
X = rng.normal(size=({rows}, 2)) @ rng.normal(size=(2, {columns}))
X[rng.random(X.shape) < 0.02] += 10
ok.rpca(X[:200, :200])  # loads the libraries
open("/proc/self/clear_refs", "w").write("5")  # resets the peak
before = resident("VmRSS")
assert ok.rpca(X).converged
print((resident("VmHWM") - before) / X.nbytes)
"""

SVDD = """
X = rng.normal(size=({rows}, 10))
model = ok.SVDD(nu={nu}).fit(X)
assert np.mean(model.predict(X) < 0) <= {nu}
print(resident("VmHWM") / 1e6)
"""

# Crops of two photographs, all different, as files of 400x300.
RANKER = """
import tempfile
from PIL import Image
photographs = [Image.fromarray(ok.datasets.photograph(name)) for name in ("china", "flower")]
with tempfile.TemporaryDirectory() as folder:
    for index in range({count}):
        box = (*rng.uniform(0, 190, 2), rng.uniform(440, 640), rng.uniform(260, 427))
        photographs[index % 2].resize((400, 300), box=box).save(f"{{folder}}/{{index}}.jpg")
    assert len(ok.rank_images(folder).scores) == {count}
print(resident("VmHWM") / 1e6)
"""


def cases():
    if not Path("/proc/self/clear_refs").exists():
        return
    for rows, columns in ((10_000, 20), (100_000, 20), (20, 10_000), (20, 100_000)):
        measure = partial(printed_by, PRELUDE + RPCA.format(rows=rows, columns=columns))
        yield Budget(f"RPCA of {rows:,} x {columns:,}, added memory", measure, 10, "x the input")
    for rows, nu in ((5000, 0.1), (50_000, 0.1), (50_000, 0.5)):
        measure = partial(printed_by, PRELUDE + SVDD.format(rows=rows, nu=nu))
        work = f"SVDD fit and predict, {rows:,} points, ν = {nu}, whole process"
        yield Budget(work, measure, 1000, "MB")
    for count in (1000, 10_000):
        measure = partial(printed_by, PRELUDE + RANKER.format(count=count))
        yield Budget(f"`rank_images`, {count:,} photographs, whole process", measure, 2000, "MB")
