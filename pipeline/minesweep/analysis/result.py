"""`Analysis`: an `Answer` that can be printed, saved as a picture or shown in a notebook."""

import io
import os
from pathlib import Path

from minesweep.analysis.answer import Answer


class Analysis(Answer):
    """What `minesweep.analyze` found. It prints as the terminal's report, and a notebook draws it."""

    def save_png(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self._repr_png_())

    def _repr_png_(self) -> bytes:
        from minesweep.analysis.picture import draw_picture

        draw_picture(self).savefig(png := io.BytesIO(), format="png")
        return png.getvalue()

    def __str__(self) -> str:
        from minesweep.analysis.narration import narrate

        return narrate(self).plain

    def __repr__(self) -> str:
        board = f"{self.cols}x{self.rows}/{'?' if self.mines is None else self.mines}"
        return (
            f"<Analysis of {board}: {len(self.safe)} safe, "
            f"{len(self.certain_mines)} certain mines{'' if self.exact else ', inexact'}>"
        )
