"""Reading a store's per-trial rows in the form that a dataset has.

Exporting a dataset and `minesweep.load` both use this module, so their rows cannot differ.
"""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from minesweep.boards.identity import SPLITS
from minesweep.kinds import KIND_OF, TABLES
from minesweep.model.table import repeated
from minesweep.runs.store import Store

ONLY_SPLIT = SPLITS[0]


def trial_rows(
    store: Store, name: str, most_rows: int = 65_536, withheld: bool = False, schema: pa.Schema | None = None
) -> Iterator[tuple[str, pa.Table]]:
    """Yield the per-trial table `name` as (split, rows) pieces, in order of point and trial.

    With `withheld`, yield instead the rows that are kept out of the published splits. `schema` may give the
    columns other types, such as dictionaries.
    """
    schema, kind = schema or TABLES[name].schema, KIND_OF[name]
    last_id, shared = "", dict[str, pa.Array]()
    for point, rows in kind.withheld_rows(store) if withheld else kind.published_rows(store):
        if not len(rows):
            continue
        length = min(len(rows), most_rows)
        if point.id != last_id or length > len(shared["point_id"]):  # a point's pieces share these columns
            named = store.points[point.id].row  # a top-up knows the parameters that a dataset withheld
            last_id = point.id
            shared = {at.name: repeated(named[at.name], at.type, length) for at in schema if at.name in named}
        for start in range(0, len(rows), most_rows):
            piece = rows.slice(start, most_rows)
            columns = [shared[at][: len(piece)] if at in shared else piece[at] for at in schema.names]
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
