"""Read a board from a screenshot of any game: find its grid, weigh its cells, and apply the rules."""

from minesweep.boards.reading.files import MAX_PICTURE_BYTES, is_picture
from minesweep.boards.reading.screenshot.reader import Screenshot, read_screenshot

__all__ = ["MAX_PICTURE_BYTES", "Screenshot", "is_picture", "read_screenshot"]
