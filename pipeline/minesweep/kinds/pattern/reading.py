"""Reading a user's pattern into its canonical text, such as `HHHHH/H121H`, and into a `Pattern`."""

import os
import re
from functools import lru_cache
from pathlib import Path

import numpy as np

from minesweep.analysis.contradictions import BRIEF, clash, fitting_counts
from minesweep.analysis.ledger import ConflictError, Ledger
from minesweep.analysis.totals import Budget, OutOfBudgetError
from minesweep.base.errors import InputError
from minesweep.boards.reading import read_view
from minesweep.boards.text import view_rows
from minesweep.kinds.pattern.odds import Pattern
from minesweep_engine.game.rules import HIDDEN, Logic

MOST_HIDDEN = 1000  # each is a row of every point
MOST_CLUED = 250
_MOST_STATES = 40_000
_PLAIN = re.compile(r"[H0-8/]+")
_FILE_NAME = re.compile(r".*\w\.[a-z]{2,5}", re.IGNORECASE)


def read_pattern(key: str, text: str) -> str:
    """Read a pattern from text or a file, and spell it with `H`, digits, and `/` between rows."""
    path, spelled = Path(os.path.expanduser(text)), text.upper().strip("/")  # noqa: PTH111
    try:
        if not _PLAIN.fullmatch(spelled):
            is_file = os.path.exists(path) or _FILE_NAME.fullmatch(text)  # noqa: PTH110
            spelled = "/".join(view_rows(read_view(path if is_file else text.replace("/", "\n"))))
        pattern_of(spelled)
    except InputError as error:
        instead = " Only `analyze` has that option. Here, write a line of H and 0 to 8 for each row."
        raise InputError(f"{key}={text}: {error}{instead if ' --' in str(error) else ''}") from None
    return spelled


@lru_cache(maxsize=256)
def pattern_of(spelled: str) -> Pattern:
    rows = spelled.split("/")
    if not _PLAIN.fullmatch(spelled) or len(set(map(len, rows))) > 1:
        raise InputError("give rows of one length, of H and 0 to 8, with / between them, as in HHHHH/H121H.")
    if not 1 <= (hidden := spelled.count("H")) <= MOST_HIDDEN:
        raise InputError(
            f"a pattern has 1 to {MOST_HIDDEN:,} hidden cells, written H, and this has {hidden:,}. "
            "Those that touch no clue can be left out, and counted in `unknown`."
        )
    view = np.array([[HIDDEN if symbol == "H" else int(symbol) for symbol in row] for row in rows], np.int8)
    ledger = Ledger(view)
    try:
        ledger.close(Logic.SUBSET)
    except ConflictError as conflict:
        raise clash(ledger, list(conflict.clues)) from None
    fitting_counts(ledger, BRIEF)
    try:
        if len({cell for clue in ledger.shown.values() for cell in clue.cells}) > MOST_CLUED:
            raise OutOfBudgetError
        return Pattern(Ledger(view), Budget(_MOST_STATES))
    except OutOfBudgetError:
        raise InputError(
            f"its clues are too many or too entangled. The limits are {MOST_CLUED} hidden cells beside a "
            f"clue, and {_MOST_STATES:,} states. Take a smaller part, or use `minesweep analyze`."
        ) from None
