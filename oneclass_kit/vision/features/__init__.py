"""Turning pixels into numbers: HoG, saliency, visual words, layout and DINOv2."""
