"""Learning from positive examples alone. Use it as ``import oneclass_kit as ok``."""

from ._faces import public_face

__getattr__, __dir__, __all__ = public_face(__name__, __file__)
