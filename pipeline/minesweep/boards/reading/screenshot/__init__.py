"""Reading a board from a screenshot: find the grid, classify its cells, and apply the game's rules."""

from minesweep.boards.reading.files import MAX_PICTURE_BYTES, is_picture
from minesweep.boards.reading.screenshot.reader import Screenshot, read_screenshot

__all__ = ["MAX_PICTURE_BYTES", "Screenshot", "is_picture", "read_screenshot"]
