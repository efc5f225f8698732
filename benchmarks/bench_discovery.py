"""The whole of `discover`, against peers that only describe the images or propose windows."""

from collections.abc import Iterator

import torch
from bench_saliency import selective_search
from harness import Case
from transformers import AutoModel

import oneclass_kit as ok


def forward_passes(network: torch.nn.Module, images: list) -> None:
    """Run transformers' model in float32, at the size at which `discover` describes each image."""
    with torch.inference_mode():
        for image in images:
            sides = [14 * max(1, round(32 * n / max(image.shape[:2]))) for n in image.shape[:2]]
            network(pixel_values=torch.rand(1, 3, *sides))


def cases() -> Iterator[Case]:
    network = AutoModel.from_pretrained(ok.vision.dinov2.MODEL).eval()
    if ok.datasets.has_public_data():
        sets = {name: ok.datasets.ethz(name).images for name in ("Applelogos", "Bottles")}
    else:
        sets = {"built-in scenes": ok.datasets.face_scenes(48).images}
    for name, sources in sets.items():
        images = list(ok.load_images(sources))
        yield Case(
            f"discover, {len(images)} {name}",
            lambda images=images: ok.discover(images),
            {
                "transformers, describing only": lambda images=images: forward_passes(
                    network, images
                )
            },
            target=2,
        )
        yield Case(
            f"discover by HoG, {len(images)} {name}",
            lambda images=images: ok.discover(images, features="hog"),
            {"OpenCV selective search": lambda images=images: list(map(selective_search, images))},
            target=10,
        )
