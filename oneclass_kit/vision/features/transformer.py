"""DINOv2's vision transformer, written once for NumPy and for PyTorch's tensors on a GPU."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from . import transformer_steps

PATCH = 14  # pixels along the side of one patch
_HEAD = 64  # numbers in one head of attention
_MEAN = np.array([0.485, 0.456, 0.406], dtype=np.float32)  # of the model's training images
_STD = np.array([0.229, 0.224, 0.225], dtype=np.float32)

Tensor = Any  # a NumPy array or a PyTorch tensor, of float32


@dataclass(frozen=True)
class Backend:
    """What differs between NumPy and PyTorch. The three steps take a matrix of rows."""

    put: Callable[[np.ndarray], Tensor] = partial(np.ascontiguousarray, dtype=np.float32)
    get: Callable[[Tensor], np.ndarray] = np.asarray
    standardise: Callable[[Tensor], Tensor] = transformer_steps.standardise
    softmax: Callable[[Tensor], Tensor] = transformer_steps.softmax
    gelu: Callable[[Tensor], Tensor] = transformer_steps.gelu

    @classmethod
    def on(cls, device: str) -> "Backend":
        """Work with PyTorch on a device such as "cuda"."""
        import torch
        from torch.nn import functional

        return cls(
            lambda array: torch.tensor(array, dtype=torch.float32, device=device),
            lambda tensor: tensor.cpu().numpy(),
            lambda x: functional.layer_norm(x, x.shape[1:], eps=transformer_steps.EPSILON),
            partial(functional.softmax, dim=1),
            functional.gelu,
        )


class Transformer:
    """The network, from the arrays of a published ``model.safetensors``."""

    def __init__(self, weights: Mapping[str, np.ndarray], backend: Backend) -> None:
        self.backend = backend
        self._blocks: list[list[Callable[[Tensor], Tensor]]] = []
        while f"{(block := f'encoder.layer.{len(self._blocks)}.')}norm1.weight" in weights:
            part = {k.removeprefix(block): v for k, v in weights.items() if k.startswith(block)}
            self._blocks.append([self._linear(*layer) for layer in _layers(part)])
        filters = weights["embeddings.patch_embeddings.projection.weight"]
        self.width = len(filters)
        self._embed = self._linear(
            filters.transpose(0, 2, 3, 1).reshape(self.width, -1),
            weights["embeddings.patch_embeddings.projection.bias"],
        )
        places = weights["embeddings.position_embeddings"][0]
        side = round(len(places[1:]) ** 0.5)
        self._places = places[1:].reshape(side, side, -1)
        self._first_token = weights["embeddings.cls_token"][0] + places[:1]
        self._gain, self._offset = weights["layernorm.weight"], weights["layernorm.bias"]

    def tokens(self, pixels: np.ndarray) -> np.ndarray:
        """Describe RGB images of uint8, of shape (n, height, width, 3), in whole patches.

        The result has shape (n, 1 + n_patches, 384): the class token, then the patches by rows.
        """
        on, n = self.backend, len(pixels)
        x = on.put(self._embedded(pixels))
        for query, key, value, mix, widen, narrow in self._blocks:
            h = on.standardise(x)
            heads = (n, -1, self.width // _HEAD, _HEAD)
            q, k, v = (layer(h).reshape(heads).swapaxes(1, 2) for layer in (query, key, value))
            likeness = q @ k.swapaxes(2, 3)
            attention = on.softmax(likeness.reshape(-1, likeness.shape[3])).reshape(likeness.shape)
            x += mix((attention @ v).swapaxes(1, 2).reshape(x.shape))
            x += narrow(on.gelu(widen(on.standardise(x))))
        return (on.get(on.standardise(x)) * self._gain + self._offset).reshape(n, -1, self.width)

    def _embedded(self, pixels: np.ndarray) -> np.ndarray:
        """Turn each patch into a vector that also tells its place, after each image's own token."""
        n, rows, columns = len(pixels), pixels.shape[1] // PATCH, pixels.shape[2] // PATCH
        cut = ((pixels / np.float32(255) - _MEAN) / _STD).reshape(n, rows, PATCH, columns, -1)
        patches = self.backend.put(cut.swapaxes(2, 3).reshape(n * rows * columns, -1))
        vectors = self.backend.get(self._embed(patches)).reshape(n, -1, self.width)
        side = len(self._places)
        by_row = (_cubic(rows, side) @ self._places.reshape(side, -1)).reshape(rows, side, -1)
        vectors += (_cubic(columns, side) @ by_row).reshape(-1, self.width)
        first = np.broadcast_to(self._first_token, (n, 1, self.width))
        return np.concatenate([first, vectors], axis=1).reshape(-1, self.width)

    def _linear(self, weight: np.ndarray, bias: np.ndarray) -> Callable[[Tensor], Tensor]:
        matrix, offset = self.backend.put(weight.T), self.backend.put(bias)

        def layer(x: Tensor) -> Tensor:
            product = x @ matrix
            product += offset
            return product

        return layer


def _layers(block: Mapping[str, np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return a block's six linear maps, with the gains before and after them folded in."""

    def folded(name: str, norm: str = "", gain: Any = 1.0) -> tuple[np.ndarray, np.ndarray]:
        weight, bias = block[f"{name}.weight"], block[f"{name}.bias"]
        if norm:
            weight, bias = weight * block[f"{norm}.weight"], bias + weight @ block[f"{norm}.bias"]
        return (weight.T * gain).T, bias * gain

    return [
        folded("attention.attention.query", "norm1", _HEAD**-0.5),
        folded("attention.attention.key", "norm1"),
        folded("attention.attention.value", "norm1"),
        folded("attention.output.dense", gain=block["layer_scale1.lambda1"]),
        folded("mlp.fc1", "norm2"),
        folded("mlp.fc2", gain=block["layer_scale2.lambda1"]),
    ]


def _cubic(n_out: int, n_in: int) -> np.ndarray:
    """Return the matrix of PyTorch's bicubic resizing, which the model's places are made for."""
    centres = (np.arange(n_out) + 0.5) * n_in / n_out - 0.5
    taps = np.floor(centres)[:, None] + np.arange(-1, 3)
    d = np.abs(taps - centres[:, None])
    shares = np.where(d <= 1, (1.25 * d - 2.25) * d * d + 1, -0.75 * (d - 1) * (d - 2) ** 2)
    sources = np.eye(n_in)[taps.clip(0, n_in - 1).astype(int)]
    return np.einsum("ot,oti->oi", shares, sources).astype(np.float32)
