"""The default recipe of discovery: from all windows of all images to a shortlist."""
