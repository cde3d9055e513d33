"""The reader of free-form grids: it finds the board's lines in a text, and cuts them into cells."""
