"""What a run holds as a dataset. Exporting and `load` both read it from here, so they cannot differ."""

from collections.abc import Collection, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from minesweep.base.errors import MinesweepError
from minesweep.boards.identity import SPLITS
from minesweep.dataset.privacy import scrub, scrub_json, secrets_in
from minesweep.kinds import KIND_OF, TABLES
from minesweep.model.point import Point
from minesweep.model.table import TEXT
from minesweep.runs.store import RunFolder
from minesweep_engine.solvers.registry import BUILT_IN

ONLY_SPLIT = SPLITS[0]
USERS_TEXT = ("solver", "solver_version", "solver_params", "measure", "measure_params", "error")


def refuse_damage(folder: RunFolder, name: str = "The run") -> None:
    if folder.damage:
        raise MinesweepError(
            f"{name} is damaged: {folder.damage[0]}. Repeat the command that made it, to compute those "
            "trials again."
        )


def public_point(point: Point) -> Point:
    """It keeps its id, which may then no longer follow from its columns."""
    columns = {column: _public_text(column, value) for column, value in point.columns.items()}
    return point if columns == point.columns else Point(point.kind, columns, stored_id=point.id)


def trial_tables(folder: RunFolder) -> list[str]:
    with_rows = {pack.kind for pack in folder.manifest.packs if pack.rows}
    return [name for name, kind in KIND_OF.items() if kind.name in with_rows]


def trial_rows(
    folder: RunFolder, name: str, most_rows: int = 65_536, withheld: bool = False
) -> Iterator[tuple[str, pa.Table]]:
    """Pieces of a table of trial rows, each with its split: by point and trial, however they were stored."""
    schema = TABLES[name].schema
    kind = KIND_OF[name]
    for point, rows in kind.withheld_rows(folder) if withheld else kind.published_rows(folder):
        named = public_point(point).row
        secrets = secrets_in([point])
        for start in range(0, len(rows), most_rows):
            piece = public(rows.slice(start, most_rows), secrets)
            columns = [
                pa.repeat(pa.scalar(named[at.name], at.type), len(piece))
                if at.name in named
                else piece[at.name]
                for at in schema
            ]
            piece = completed(name, pa.table(columns, schema=schema))
            if withheld or "split" not in schema.names:
                yield ONLY_SPLIT, piece
                continue
            for split in pc.unique(piece["split"]).to_pylist():
                yield split, piece.filter(pc.equal(piece["split"], split))


def completed(name: str, rows: pa.Table) -> pa.Table:
    """Rows of a per-trial table, with the columns that an earlier release did not store and that follow."""
    kind = KIND_OF[name]
    for column in kind.derived_columns:
        if rows[column].null_count:
            rows = rows.set_column(rows.column_names.index(column), column, kind.derive(column, rows))
    return rows


def public(table: pa.Table, secrets: Collection[str] = ()) -> pa.Table:
    """`table` with the text that came from users' solvers scrubbed."""
    for place, name in enumerate(table.column_names):
        column = name.removesuffix("_a").removesuffix("_b")
        if column in USERS_TEXT:
            texts = pc.unique(table[name])
            clean = pa.array([_public_text(column, text, secrets) for text in texts.to_pylist()], TEXT)
            if not clean.equals(texts):
                table = table.set_column(place, name, clean.take(pc.index_in(table[name], texts)))
    return table


def _public_text(column: str, value: object, secrets: Collection[str] = ()) -> object:
    if column not in USERS_TEXT or not isinstance(value, str) or value in BUILT_IN:
        return value
    return scrub_json(value) if column.endswith("_params") else scrub(value, secrets)
