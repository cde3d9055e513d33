"""Optimal play: the most layouts of a small board that any strategy wins."""
