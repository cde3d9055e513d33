"""Boards and clicks by name, and positions and layouts as text."""
