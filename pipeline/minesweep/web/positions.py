"""The requests of the Analyse screen. Each one runs in a worker process."""

import io
from typing import Any, Literal

import numpy as np
from pydantic import NonNegativeInt

from minesweep.analysis import analyzer, narration
from minesweep.analysis.result import Analysis
from minesweep.boards.reading.puzzles import Puzzle
from minesweep.web.bodies import Body, ViewRows, view_of
from minesweep_engine.game.rules import Cell


class BoardText(Body):
    board: str
    mines: int | Literal["unknown"] | None = None
    rollouts: int | None = None


class PositionBody(Body):
    rows: ViewRows
    mines: NonNegativeInt | None
    relocated_from: Cell | None = None  # the first click of a game under `relocate`
    rollouts: int | None = None

    def analysis(self) -> Analysis:
        flags = np.array([[cell == "F" for cell in row] for row in self.rows])
        puzzle = Puzzle(view_of(self.rows), self.mines, flags, ())
        analysis = analyzer.analyze_puzzle(puzzle, rollouts=self.rollouts)
        return analyzer.under_relocate(analysis, self.relocated_from)


class PictureBody(PositionBody):
    spoiler_free: bool = False


def analyze(text: BoardText) -> dict[str, Any]:
    return analyzer.analyze(text.board, text.mines, rollouts=text.rollouts).to_dict()


def explain(position: PositionBody) -> dict[str, Any]:
    """Analyse a position, and add the sentences that the page shows to the JSON of `analyze`."""
    analysis = position.analysis()
    words = {"title": narration.title(analysis), "verdict": narration.verdict(analysis)}
    return analysis.to_dict() | words | {"advice": list(narration.advice(analysis))}


def picture(position: PictureBody) -> bytes:
    from minesweep.analysis.picture import draw_picture  # Matplotlib is slow to import

    draw_picture(position.analysis(), position.spoiler_free).savefig(png := io.BytesIO(), format="png")
    return png.getvalue()
