"""The course as a book and as slides, in which the panels work without Python."""
