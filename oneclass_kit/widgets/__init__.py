"""Panels that wire controls to a model and a plot."""

from .._faces import public_face

__getattr__, __dir__, __all__ = public_face(__name__, __file__)
