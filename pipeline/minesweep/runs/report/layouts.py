"""Summary tables laid out for a reader, as plain text. The page and the dataset's card each escape it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pandas as pd

from minesweep.base.statistics import Z95
from minesweep.base.wording import p_value_text
from minesweep.kinds.positions import STAGES
from minesweep.kinds.reproduction.terminal import findings_in, like_published
from minesweep.kinds.reproduction.verdicts import Verdict
from minesweep.present import captions
from minesweep.present.results import Results
from minesweep.runs.aggregate import TABLES

Row = Mapping[str, Any]


class Column(NamedTuple):
    heading: str
    text: Callable[[Row], str]
    align: str = "number"


@dataclass(frozen=True)
class Layout:
    name: str
    title: str
    about: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]
    stands_out: Sequence[bool]
    total: int  # rows in the whole table
    note: str
    findings: Sequence[str] = field(default_factory=list)


def lay_out(results: Results, most_rows: int) -> list[Layout]:
    present = (name for name in _DESIGNS if name in results.tables)
    return [_lay_out(name, results.tables[name], most_rows) for name in present]


def _lay_out(name: str, table: pd.DataFrame, most_rows: int) -> Layout:
    title, note, columns = _DESIGNS[name]
    if "_seed" in table and not captions.varying(table, ["_seed"]):
        note += f" Throughout: {table['_seed'].iloc[0]}."
        columns = [column for column in columns if column is not _SEED]
    head = table.head(most_rows).astype(object)
    rows = [
        {str(key): value for key, value in row.items()}
        for row in head.where(head.notna(), None).to_dict("records")
    ]
    columns = [column for column in columns if any(column.text(row) for row in rows)]
    cells = [[column.text(row) for column in columns] for row in rows]
    stands_out = [row.get("verdict") in (Verdict.DIFFERS, Verdict.IMPOSSIBLE) for row in rows]
    about = TABLES[name].meaning.replace("`", "")
    layout = Layout(name, title, about, columns, cells, stands_out, len(table), note.strip())
    return _with_verdicts(layout, table) if name == "reproduction" else layout


def _with_verdicts(layout: Layout, table: pd.DataFrame) -> Layout:
    counts = ", ".join(f"{verdict}: {count}" for verdict, count in Counter(table["verdict"]).most_common())
    noted = [
        {str(key): value for key, value in row.items()}
        for row in table.dropna(subset="note").to_dict("records")
    ]
    findings = [f"{source}, {figure}: {text}" for source, figure, text in findings_in(noted)]
    return replace(layout, about=f"{layout.about} Verdicts: {counts}.", findings=findings)


def _words(heading: str, column: str) -> Column:
    return Column(heading, lambda row: "" if row[column] is None else str(row[column]), "words")


def _number(heading: str, column: str, form: str) -> Column:
    return Column(heading, lambda row: "" if row[column] is None else _minus(format(row[column], form)))


def _count(heading: str, column: str) -> Column:
    return _number(heading, column, ",.0f")


def _count_if_any(heading: str, column: str) -> Column:
    return Column(heading, lambda row: f"{row[column]:,}" if row[column] else "")


def _rate(heading: str, column: str, form: str = ".2f") -> Column:
    """In percent, with its interval, or its fraction if it is exact."""

    def text(row: Row) -> str:
        value, low, high = (row[column + end] for end in ("", "_low", "_high"))
        shown = format(100 * value, form)
        if exact := row[f"{column}_fraction"]:
            shown += f" ({exact})"
        elif low is not None:
            shown += f" [{100 * low:{form}}, {100 * high:{form}}]"
        return _minus(shown)

    return Column(heading, text)


def _mean(heading: str, column: str, form: str = ".2f") -> Column:
    def text(row: Row) -> str:
        shown, error = format(row[column], form), row[f"{column}_se"]
        if exact := row.get(f"{column}_fraction"):
            return f"{shown} ({exact})"
        return shown if error is None else f"{shown} ± {Z95 * error:{form}}"

    return Column(heading, text)


def _minus(text: str) -> str:
    return text.replace("-", "−")


def _p_value(row: Row) -> str:
    return "" if row["p_value"] is None else p_value_text(row["p_value"])


_SEED = _words("layouts", "_seed")
_DEAL = [_words("board", "board"), _words("convention", "convention"), _words("click", "click"), _SEED]
_INTERVALS = "Brackets and ± give 95% intervals; a fraction in parentheses is exact."

_DESIGNS: Mapping[str, tuple[str, str, Sequence[Column]]] = {
    "games": (
        "Games",
        _INTERVALS,
        [
            *_DEAL,
            _words("solver", "_player"),
            _count("games", "trials"),
            _rate("won, %", "win_rate"),
            _rate("won with no guess, %", "no_guess_rate"),
            _mean("guesses", "mean_guesses", ".3f"),
            _count_if_any("inexact", "inexact_games"),
            _count_if_any("errors", "errors"),
        ],
    ),
    "comparisons": (
        "Comparisons",
        "The difference is in percentage points, with its paired 95% interval. p is McNemar's exact test.",
        [
            *_DEAL,
            _words("a", "_a"),
            _words("b", "_b"),
            _count("games", "trials"),
            _count("only a won", "only_a"),
            _count("only b won", "only_b"),
            _rate("a − b", "difference", "+.2f"),
            Column("p", _p_value),
        ],
    ),
    "first_click": (
        "First click",
        _INTERVALS,
        [
            *_DEAL,
            _count("boards", "trials"),
            Column("zero by formula, %", lambda row: f"{100 * row['p_zero_exact']:.2f}"),
            _rate("zero, %", "p_zero"),
            Column("mine, %", lambda row: f"{100 * row['p_mine']:.2f}" if row["p_mine_exact"] else ""),
            _mean("cells opened", "mean_opened"),
            _rate("20 or more, %", "p_open_20"),
        ],
    ),
    "fifty_fifty": (
        "Fifty-fifty",
        "The exhaustive count is blank where there are more placements than its limit.",
        [
            _count("U", "unknown"),
            _count("M", "mines"),
            _number("density", "density", ".3f"),
            _number("middle is a mine", "p_middle", ".6f"),
            _number("an end is", "p_end", ".6f"),
            _number("middle, by formula", "p_middle_fraction", ""),
            _number("by exhaustive count", "exhaustive_fraction", ""),
            _count("placements", "placements_counted"),
        ],
    ),
    "board_counts": (
        "Boards",
        "± gives a 95% interval.",
        [
            *_DEAL,
            _count("boards", "trials"),
            _count("need no guess", "no_guess_boards"),
            _mean("3BV", "mean_three_bv"),
        ],
    ),
    "position_counts": (
        "Positions",
        "",
        [
            *_DEAL,
            _words("logic needed", "logic_needed"),
            _count("games", "trials"),
            _count("positions", "positions"),
            *(_count(stage, stage) for stage in STAGES),
        ],
    ),
    "reproduction": (
        "Reproduction",
        "z is ours minus theirs, in standard errors of the difference.",
        [
            _words("source", "source"),
            _words("figure", "claim"),
            _number("published", "published_text", ""),
            Column("ours", lambda row: like_published(dict(row))),
            _number("z", "z", "+.1f"),
            _words("verdict", "verdict"),
        ],
    ),
}
