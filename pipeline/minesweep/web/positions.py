"""The requests of the Analyse screen. Each one runs in a worker process."""

from typing import Any, Literal

import numpy as np
from pydantic import NonNegativeInt

from minesweep.analysis import analyzer, narration
from minesweep.analysis.result import Analysis
from minesweep.boards.reading.puzzles import Puzzle, read_puzzle
from minesweep.boards.text import view_rows
from minesweep.web.bodies import Body, ViewRows
from minesweep_engine.game.rules import HIDDEN, Cell


class BoardText(Body):
    board: str
    mines: int | Literal["unknown"] | None = None


class PositionBody(Body):
    """A position in the pages' own notation: a digit is an open cell, H a hidden one and F a flag."""

    rows: ViewRows
    mines: NonNegativeInt | None
    relocated_from: Cell | None = None  # the first click of a game under `relocate`

    def analysis(self) -> Analysis:
        view = [[int(cell) if cell.isdigit() else HIDDEN for cell in row] for row in self.rows]
        flags = np.array([[cell == "F" for cell in row] for row in self.rows])
        analysis = analyzer.analyze_puzzle(Puzzle(np.array(view, np.int8), self.mines, flags, ()))
        return analyzer.under_relocate(analysis, self.relocated_from)


class BoardFile(Body):
    """A file in any format that `analyze` reads, with the options that settle an ambiguous one."""

    content: bytes
    click: str | None = None
    hidden: str | None = None
    labels: bool | None = None


def analyze(text: BoardText) -> dict[str, Any]:
    return analyzer.analyze(text.board, text.mines).to_dict()


def explain(position: PositionBody) -> dict[str, Any]:
    """Analyse a position, and add the sentences that the page shows to the JSON of `analyze`."""
    analysis = position.analysis()
    answer = analysis.to_dict()
    for proof in answer["proofs"]:
        proof |= {"why": " ".join(step["text"] for step in proof["steps"]), "last_clues": proof["clues"]}
    words = {"title": narration.title(analysis), "verdict": narration.verdict(analysis)}
    return answer | words | {"advice": list(narration.advice(analysis))}


def picture(position: PositionBody) -> bytes:
    return position.analysis()._repr_png_()


def read(file: BoardFile) -> dict[str, Any]:
    """Read the position in a file. Clues that contradict each other are kept, for the player to correct."""
    puzzle = read_puzzle(file.content, **file.model_dump(exclude={"content"}))
    cells = np.where(puzzle.flags, "F", [list(row) for row in view_rows(puzzle.view)])
    notes = [note for note in puzzle.notes if "--mines" not in note]  # the page has a field for that
    if puzzle.layout:
        notes.append(narration.verdict(analyzer.analyze_puzzle(puzzle)))
    return {"rows": list(map("".join, cells)), "mines": puzzle.mines, "notes": notes}
