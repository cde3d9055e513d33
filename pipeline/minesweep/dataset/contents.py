"""A store's per-trial rows as a dataset holds them. Sealing and `load` share this, so they cannot differ."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from minesweep.boards.identity import SPLITS
from minesweep.kinds import KIND_OF, TABLES
from minesweep.runs.store import Store

ONLY_SPLIT = SPLITS[0]


def trial_rows(
    store: Store, name: str, most_rows: int = 65_536, withheld: bool = False
) -> Iterator[tuple[str, pa.Table]]:
    """Yield a per-trial table in pieces, each with its split, in order of point and trial."""
    schema = TABLES[name].schema
    kind = KIND_OF[name]
    for point, rows in kind.withheld_rows(store) if withheld else kind.published_rows(store):
        named = store.points[point.id].row  # a top-up knows the parameters that a dataset withheld
        for start in range(0, len(rows), most_rows):
            piece = rows.slice(start, most_rows)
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
    """Fill in the columns that an earlier release did not store and that follow from the others."""
    kind = KIND_OF[name]
    for column in kind.derived_columns:
        if rows[column].null_count:
            rows = rows.set_column(rows.column_names.index(column), column, kind.derive(column, rows))
    return rows
