"""The one reader for free-form grids: from a text to its lines, to the board among them, to its cells."""
