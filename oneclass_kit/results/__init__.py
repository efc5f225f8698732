"""What a job returns, with its display and its exports. Nothing here fits a model."""

from .._faces import public_face

__getattr__, __dir__, __all__ = public_face(__name__, __file__)
