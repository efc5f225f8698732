"""Ordering a contaminated set of images by how typical each is."""
