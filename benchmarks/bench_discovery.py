"""The whole of `discover` against the time that selective search needs to propose windows."""

from collections.abc import Iterator

from bench_saliency import selective_search
from harness import Case

import oneclass_kit as ok


def cases() -> Iterator[Case]:
    if ok.datasets.has_public_data():
        sets = {name: ok.datasets.ethz(name).images for name in ("Applelogos", "Bottles")}
    else:
        sets = {"built-in scenes": ok.datasets.face_scenes(48).images}
    for name, sources in sets.items():
        images = list(ok.load_images(sources))
        yield Case(
            f"discover, {len(images)} {name}",
            lambda images=images: ok.discover(images),
            {"OpenCV selective search": lambda images=images: list(map(selective_search, images))},
            target=10,
        )
