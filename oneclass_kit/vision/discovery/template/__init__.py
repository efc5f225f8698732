"""The search for a rigid template: from all windows of all images to a shortlist."""
