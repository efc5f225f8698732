"""Features of images, and the two methods that use them: discovery and ranking."""

from .._faces import public_face

__getattr__, __dir__, __all__ = public_face(__name__, __file__)
