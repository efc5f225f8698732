"""Estimators in scikit-learn's style, and the rules that choose their settings."""

from .._faces import public_face

__getattr__, __dir__, __all__ = public_face(__name__, __file__)
