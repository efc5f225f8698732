"""Arrays in, arrays out: robust PCA, ℓ1 regression, χ² and the SVDD dual."""

from .._faces import public_face

__getattr__, __dir__, __all__ = public_face(__name__, __file__)
