"""From photographs to vectors and boxes: saliency, HoG, visual words, discovery, ranking."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
