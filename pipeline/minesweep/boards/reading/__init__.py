"""Positions and layouts as files: ours to write, anyone's to read."""
