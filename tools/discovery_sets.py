"""How often discovery's best box is right, on objects beyond the paper's.

It uses three Caltech-101 categories, and each folder ``discovery/NAME`` of the public data that
holds ``images/`` and a ``boxes.csv`` of ``file, x1, y1, x2, y2``.
"""

from importlib.util import find_spec

import numpy as np
import pandas as pd

import oneclass_kit as ok

N_CALTECH = 40
SAMPLE_SEED = 1  # the defaults were developed on the sample of seed 0


def image_sets():
    for table in sorted(ok.datasets.data_folder().glob("discovery/*/boxes.csv")):
        by_file = list(pd.read_csv(table).groupby("file"))
        paths = [table.parent / "images" / file for file, _ in by_file]
        yield table.parent.name, paths, [rows.iloc[:, 1:].to_numpy(float) for _, rows in by_file]
    for name in ("car_side", "Faces", "Motorbikes"):
        data = ok.datasets.caltech(name)
        boxed = [i for i, boxes in enumerate(data.boxes) if len(boxes)]
        sample = np.random.default_rng(SAMPLE_SEED).permutation(boxed)[:N_CALTECH]
        yield name, [data.images[i] for i in sample], [data.boxes[i] for i in sample]


def tables(n_jobs=None):
    if not (ok.datasets.data_folder() / "discovery").is_dir():
        return {}  # a table of Caltech alone must not replace the whole one
    methods = {
        "whole image": lambda images: np.hstack([0 * images.sizes, images.sizes]),
        "paper": lambda images: ok.discover(images, "paper").boxes,
        "default": lambda images: ok.discover(images).boxes,
    }
    if find_spec("transformers"):
        methods["DINOv2"] = lambda images: ok.discover(images, features="dinov2").boxes
    shares = {}
    for name, paths, truth in image_sets():
        images = ok.load_images(paths)
        shares[name] = [ok.experiments.share_correct(f(images), truth) for f in methods.values()]
        print(name, np.round(shares[name], 2), flush=True)
    table = 100 * pd.DataFrame(shares, list(methods)).T.rename_axis("Best box right, %")
    table.loc["Mean"] = table.mean()
    return {"discovery-sets": table}
