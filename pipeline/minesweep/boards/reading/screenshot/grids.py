"""Converting a screenshot to the `Grid` that other board formats give, and refusing if a cell is in doubt."""

import numpy as np

from minesweep.base.wording import plural
from minesweep.boards.errors import BoardError
from minesweep.boards.names import cell_name
from minesweep.boards.reading.grid import Grid, Header, grid_of
from minesweep.boards.reading.screenshot.reader import read_screenshot

_MOST_NAMED = 20


def screenshot_grid(data: bytes) -> Grid:
    screenshot = read_screenshot(data)
    if doubtful := screenshot.doubtful:
        names = ", ".join(map(cell_name, doubtful[:_MOST_NAMED])) + ", ..." * (len(doubtful) > _MOST_NAMED)
        notes = "".join(f"{note} " for note in screenshot.notes)
        raise BoardError(
            f"the picture leaves {plural(len(doubtful), 'cell')} in doubt: {names}. {notes}Below is the "
            "likeliest board. Correct it and analyse it as text, or give the picture to `minesweep serve`."
            f"\n\n{screenshot.text}",
            doubtful,
        )
    cells = np.array([list(row) for row in screenshot.rows])
    return grid_of(
        cells, Header(), f"Read this board from the picture:\n\n{screenshot.text}\n", *screenshot.notes
    )
