"""Learned features from DINOv2 (Oquab et al. 2023). They need the optional ``deep`` extra."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from ..._progress import progress

MODEL = "facebook/dinov2-small"
PATCH = 14  # pixels along the side of one patch

_SIDE = 224
_BATCH = 8
_MEAN = np.array([0.485, 0.456, 0.406], dtype=np.float32)  # of the model's training images
_STD = np.array([0.229, 0.224, 0.225], dtype=np.float32)


def image_vectors(
    images: Sequence[np.ndarray], model: str | os.PathLike | None = None
) -> np.ndarray:
    """Describe each whole image by the model's class token.

    Parameters
    ----------
    images : sequence of RGB arrays of uint8
        Each is resized to a square of 224 pixels.
    model : str or path, optional
        A name on the Hugging Face hub, or a folder. The default is the environment's
        ``ONECLASS_KIT_DINOV2`` if that is set, and otherwise ``facebook/dinov2-small``.

    Returns
    -------
    ndarray of float32, of shape (n, 384)
    """
    network = load(model)
    vectors = np.empty((len(images), network.config.hidden_size), dtype=np.float32)
    for start in progress(range(0, len(images), _BATCH), "DINOv2"):
        batch = [images[i] for i in range(start, min(start + _BATCH, len(images)))]
        vectors[start : start + _BATCH] = _tokens(network, batch, _SIDE, _SIDE)[:, 0]
    return vectors


def patch_grid(
    image: np.ndarray, max_side: int = 448, model: str | os.PathLike | None = None
) -> np.ndarray:
    """Describe each patch of one image.

    Parameters
    ----------
    image : RGB array of uint8
    max_side : int
        The longer side is resized to this, and both are rounded to whole patches of 14 pixels.
        So the grid covers the image exactly: a cell is ``width / cols`` by ``height / rows``.
    model : str or path, optional
        As for `image_vectors`.

    Returns
    -------
    ndarray of float32, of shape (rows, cols, 384)
    """
    rows, cols = (
        max(1, round(n * max_side / max(image.shape[:2]) / PATCH)) for n in image.shape[:2]
    )
    tokens = _tokens(load(model), [image], rows * PATCH, cols * PATCH)
    return tokens[0, -rows * cols :].reshape(rows, cols, -1)


def load(model: str | os.PathLike | None = None) -> Any:
    """Return the network, loaded once, on a GPU if there is one."""
    return _load(os.fspath(model or os.environ.get("ONECLASS_KIT_DINOV2") or MODEL))


@cache
def _load(model: str) -> Any:
    try:
        import torch
        from transformers import AutoModel
    except ImportError as error:
        raise ImportError(
            'features="dinov2" needs PyTorch and transformers. Install them with '
            'pip install ".[deep]" in a checkout of the kit, or pip install torch transformers'
        ) from error
    try:
        network = AutoModel.from_pretrained(model, use_safetensors=True, trust_remote_code=False)
    except OSError as error:
        raise OSError(
            f"Could not load the model {model!r}. Connect to the internet, or set "
            f"ONECLASS_KIT_DINOV2 to a folder with config.json and model.safetensors of {MODEL}."
        ) from error
    if torch.cuda.is_available():
        return network.to("cuda").eval()
    if torch.backends.mps.is_available():
        return network.to("mps").eval()
    # Three times as fast where the processor has it. Older PyTorch cannot tell, so gets float32.
    abilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    native_bfloat16 = abilities.get("avx512_bf16", False)
    return network.to(torch.bfloat16 if native_bfloat16 else torch.float32).eval()


def _tokens(network: Any, images: list[np.ndarray], height: int, width: int) -> np.ndarray:
    import torch

    resized = np.array([Image.fromarray(image).resize((width, height)) for image in images])
    pixels = torch.from_numpy((resized / np.float32(255) - _MEAN) / _STD).permute(0, 3, 1, 2)
    with torch.inference_mode():
        output = network(pixel_values=pixels.to(network.device, network.dtype))
    return output.last_hidden_state.float().cpu().numpy()
