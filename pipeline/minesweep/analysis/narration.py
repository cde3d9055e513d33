"""The text report of an analysis: the drawn board, with sentences on the proofs and the best move."""

import textwrap
from collections.abc import Iterator, Sequence
from decimal import Context
from math import isnan
from typing import Any

from rich.text import Text

from minesweep.analysis.answer import Answer
from minesweep.analysis.drawing import draw_board
from minesweep.analysis.faces import mask_of
from minesweep.analysis.moves import move_lines
from minesweep.analysis.proof import Proof
from minesweep.analysis.steps import step_lines
from minesweep.analysis.words import listed, percent
from minesweep.base.wording import plural
from minesweep.boards.names import cell_name
from minesweep_engine.game.rules import HIDDEN, Cell, Logic

_REASONS = {
    "safe": "It is proven safe.",
    "safest": "No cell is safer.",
    "lookahead": "It has the best estimated chance of winning.",
    "fifty_fifty": "It is part of a 50/50 that no other click can resolve, so it is best taken now.",
    "sealed_region": "No click outside its region can tell more about it, and it is that region's best move.",
    "endgame": "A search of the whole endgame finds no move that wins more often.",
    "estimate": "It is the safest by the estimate.",
}
_LOGICS = {
    Logic.SINGLE: "one clue at a time is enough",
    Logic.SUBSET: "at times one clue must be set against another",
    Logic.EXACT: "at times several clues, or the mine count, must be taken together",
}
_MOST_PROOFS = 150  # an expert board has fewer
_MOST_CELLS = 24
_LARGE_NUMBERS = {9: "billion", 12: "trillion"}  # by their powers of ten


def narrate(analysis: Answer, width: int | None = None) -> Text:
    """Write the whole report. The verdict comes last, where a terminal leaves it in sight."""
    board = draw_board(
        analysis.view,
        probability=analysis.probability,
        highlight=analysis.best,
        legend="best move",
        width=width,
        **masks(analysis),
    )
    sections = [
        _opening_section(analysis, width),
        *_proof_sections(analysis, width),
        [board],
        _wrapped(list(_flag_lines(analysis)), width),
        [Text(line) for line in move_lines(analysis.moves, analysis.asked)],
        _stuck_section(analysis, width),
        _wrapped([verdict(analysis)], width, "bold") + _wrapped(list(advice(analysis)), width),
    ]
    return Text("\n\n").join(Text("\n").join(section) for section in sections if section)


def narrate_steps(analysis: Answer, cell: Cell, width: int | None = None) -> Text:
    """Write the argument for one cell, below a board that marks only what the argument proves."""
    steps, shape = analysis.explain(cell), analysis.view.shape
    proven = [step for step in steps if not step.depth]
    board = draw_board(
        analysis.view,
        safe=mask_of([cell for step in proven for cell in step.safe], shape),
        mines=mask_of([cell for step in proven for cell in step.mines], shape),
        highlight=cell,
        legend="the cell explained",
        width=width,
    )
    heading = f"Why {cell_name(cell)} is {'safe' if cell in analysis.safe else 'a mine'}"
    lines = [Text(heading, "bold"), *_wrapped(list(step_lines(steps)), width, indent=" " * 5)]
    sections = [_opening_section(analysis, width), [board], lines]
    return Text("\n\n").join(Text("\n").join(section) for section in sections)


def _opening_section(analysis: Answer, width: int | None) -> list[Text]:
    notes = [line for note in analysis.notes for line in note.split("\n")]
    return [Text(title(analysis), "bold"), *_wrapped(notes, width, "dim")]


def masks(analysis: Answer) -> dict[str, Any]:
    """Return boolean masks of the safe cells, certain mines and flags, as keywords for drawing."""
    cells = {"safe": analysis.safe, "mines": analysis.certain_mines, "flags": analysis.flags}
    return {name: mask_of(marked, analysis.view.shape) for name, marked in cells.items()}


def title(analysis: Answer) -> str:
    size = f"{analysis.cols}x{analysis.rows}"
    if analysis.mines is None:
        return f"{size}, mine count unknown" + ", too many clues to be sure of every proof" * (
            not analysis.exact
        )
    size += f", {plural(analysis.mines, 'mine')}"
    if analysis.layouts is None:
        return f"{size}, too many clues to count: percentages are ESTIMATES"
    if not analysis.exact:
        return f"{size}, layouts not equally likely: percentages are ESTIMATES"
    return f"{size}, {_layouts_text(analysis.layouts)}"


def _layouts_text(layouts: int) -> str:
    if layouts < 10 ** min(_LARGE_NUMBERS):
        return plural(layouts, "possible layout")
    rounded = Context(prec=2).create_decimal(layouts)
    power = rounded.adjusted()
    if word := _LARGE_NUMBERS.get(power - power % 3):
        return f"about {rounded.scaleb(power % 3 - power):f} {word} possible layouts"
    return f"about {rounded.scaleb(-power)} x 10^{power} possible layouts"


def verdict(analysis: Answer) -> str:
    """Say whether a guess is forced, and nothing that would spoil the puzzle."""
    if analysis.no_guess is not None:
        return f"The whole board {'can' if analysis.no_guess else 'cannot'} be cleared without a guess."
    if analysis.stuck_view is not None:
        return "The whole board may need a guess: play sticks where there are too many clues to be sure."
    if analysis.method == "none":
        return "No guess is needed: the game is won, as every hidden cell is a mine."
    if analysis.guess_forced is None:
        return "A guess may be forced now: no safe cell was found, but the position is too large to be sure."
    if analysis.guess_forced:
        condition = " without the mine count" if analysis.mines is None else ""
        return f"A guess is forced now{condition}: no cell is certainly safe."
    return "No guess is needed. That is for the next move only: a later one may need a guess."


def advice(analysis: Answer) -> Iterator[str]:
    if analysis.logic_needed:
        yield f"It needs {analysis.logic_needed} logic: {_LOGICS[analysis.logic_needed]}."
    if analysis.best is not None and analysis.best_reason is not None:
        risk = float(analysis.probability[analysis.best])
        odds = f", with {'a' if analysis.exact else 'an estimated'} mine chance of {percent(risk)}" * bool(
            risk
        )
        yield f"Best move: {cell_name(analysis.best)}{odds}. {_REASONS[analysis.best_reason]}"
        if analysis.win_probability is not None:
            yield f"Chance of winning with perfect play: {percent(analysis.win_probability)}."


def _stuck_section(analysis: Answer, width: int | None) -> list[Text]:
    if analysis.stuck_view is None or analysis.mines is None:
        return []
    left = plural(int((analysis.stuck_view == HIDDEN).sum()) - analysis.mines, "safe cell")
    if (analysis.stuck_view == analysis.view).all():
        return [Text(f"Play sticks at once, with {left} hidden.")]
    heading = Text(f"Play sticks here, with {left} hidden:", "bold")
    return [heading, draw_board(analysis.stuck_view, width=width)]


def _flag_lines(analysis: Answer) -> Iterator[str]:
    wrong, unproven = analysis.wrong_flags, analysis.unproven_flags
    if wrong:
        yield f"Wrong flags, on safe cells: {_names(wrong)}."
    if unproven and isnan(analysis.probability[unproven[0]]):
        yield f"Unproven flags: {_names(unproven)}."
    elif unproven:
        odds = [f"{cell_name(cell)} ({percent(analysis.probability[cell])})" for cell in unproven]
        yield f"Unproven flags, with their chance of a mine: {listed(odds, _MOST_CELLS)}."
    if analysis.flags and not wrong and not unproven:
        yield "Every flag is on a certain mine."


def _proof_sections(analysis: Answer, width: int | None) -> Iterator[list[Text]]:
    for heading, entries in {
        "Certain mines": [(proof.certain_mines, proof) for proof in analysis.proofs],
        "Safe cells": [(proof.safe, proof) for proof in analysis.proofs],
    }.items():
        entries = [(cells, proof) for cells, proof in entries if cells]
        lines = [f"  {_names(cells)}: {_reason(analysis, proof)}" for cells, proof in entries[:_MOST_PROOFS]]
        if len(entries) > _MOST_PROOFS:
            lines.append(
                f"  ... and {plural(len(entries) - _MOST_PROOFS, 'more proof')}; --json has them all."
            )
        if count := sum(len(cells) for cells, _ in entries):
            yield [Text(f"{heading} ({count:,})", "bold"), *_wrapped(lines, width, indent="      ")]


def _reason(analysis: Answer, proof: Proof) -> str:
    clues = [f"{cell_name(cell)}={analysis.view[cell]}" for cell in proof.clues]
    grounds = listed(["the mine count"] * proof.uses_mine_count + clues, _MOST_CELLS)
    if proof.given:
        grounds += (
            ", given the other proven cells" if proof.uses_mine_count else f", given {_names(proof.given)}"
        )
    return f"{proof.logic} logic, from {grounds}"


def _names(cells: Sequence[Cell]) -> str:
    return listed([cell_name(cell) for cell in cells], _MOST_CELLS)


def _wrapped(lines: list[str], width: int | None, style: str = "", indent: str = "") -> list[Text]:
    if width is not None:
        lines = [textwrap.fill(line, max(width, 20), subsequent_indent=indent) for line in lines]
    return [Text(line, style) for line in lines]
