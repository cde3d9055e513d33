"""A small, strict reader for each named format."""
