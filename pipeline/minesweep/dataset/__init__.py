"""A run as a dataset: exporting, publishing, loading and verifying it."""
