"""Matplotlib figures of plain arrays. No widgets and no fitting."""

from .._faces import public_face

__getattr__, __dir__, __all__ = public_face(__name__, __file__)
