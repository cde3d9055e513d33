"""The analyser's requests. Each runs in a worker."""

from typing import Any, Literal

import numpy as np
from pydantic import NonNegativeInt

from minesweep.analysis import analyzer, narration
from minesweep.analysis.reasons import explain_proofs
from minesweep.analysis.result import Analysis
from minesweep.boards.reading.puzzles import Puzzle, read_puzzle
from minesweep.boards.text import view_rows
from minesweep.web.bodies import Body, ViewRows
from minesweep_engine.game.rules import HIDDEN, Cell


class BoardText(Body):
    board: str
    mines: int | Literal["unknown"] | None = None


class PositionBody(Body):
    """As the page holds it, so that nothing about it has to be guessed."""

    rows: ViewRows
    mines: NonNegativeInt | None
    relocated_from: Cell | None = None  # the first click of a game under `relocate`

    def analysis(self) -> Analysis:
        view = [[int(cell) if cell.isdigit() else HIDDEN for cell in row] for row in self.rows]
        flags = np.array([[cell == "F" for cell in row] for row in self.rows])
        analysis = analyzer.analyze_puzzle(Puzzle(np.array(view, np.int8), self.mines, flags, ()))
        return analyzer.under_relocate(analysis, self.relocated_from)


class BoardFile(Body):
    """Anything that `analyze` reads, with the options that settle a doubt."""

    content: bytes
    click: str | None = None
    hidden: str | None = None
    labels: bool | None = None


def analyze(text: BoardText) -> dict[str, Any]:
    return analyzer.analyze(text.board, text.mines).to_dict()


def explain(position: PositionBody) -> dict[str, Any]:
    """The analysis, with its sentences."""
    analysis = position.analysis()
    answer = analysis.to_dict()
    for proof, explanation in zip(answer["proofs"], explain_proofs(analysis), strict=True):
        proof |= {"why": explanation.text, "last_clues": explanation.clues}
    words = {"title": narration.title(analysis), "verdict": narration.verdict(analysis)}
    return answer | words | {"advice": list(narration.advice(analysis))}


def picture(position: PositionBody) -> bytes:
    return position.analysis()._repr_png_()


def read(file: BoardFile) -> dict[str, Any]:
    """The position in a file, even if its clues contradict each other: the page is where to mend them."""
    puzzle = read_puzzle(file.content, **file.model_dump(exclude={"content"}))
    cells = np.where(puzzle.flags, "F", [list(row) for row in view_rows(puzzle.view)])
    notes = [note for note in puzzle.notes if "--mines" not in note]  # the page has a field for that
    if puzzle.layout:
        notes.append(narration.verdict(analyzer.analyze_puzzle(puzzle)))
    return {"rows": list(map("".join, cells)), "mines": puzzle.mines, "notes": notes}
