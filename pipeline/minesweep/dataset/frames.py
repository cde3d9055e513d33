"""Converting a long Arrow table to pandas, without ever holding all of it twice."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def as_frame(columns: dict[str, pa.ChunkedArray]) -> pd.DataFrame:
    """Build a DataFrame as `pa.Table.to_pandas` would, emptying `columns` to free memory on the way."""
    names, converted = list(columns), {}
    # A point's columns come first in a table, and share their memory, so the others are freed before them.
    for name in reversed(names):
        converted[name] = _as_series(columns.pop(name))
        pa.default_memory_pool().release_unused()
    return pd.DataFrame({name: converted[name] for name in names}, copy=False)


def _as_series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_dictionary(column.type):
        return pd.Series(_as_categories(column), copy=False)
    if column.null_count == len(column) > 0 and (pa.types.is_list(column.type) or column.type == pa.bool_()):
        return pd.Series(np.empty(len(column), object), dtype=object, copy=False)  # all None
    series: pd.Series = column.to_pandas()
    return series.copy() if column.num_chunks == 1 else series  # one chunk is lent, and cannot be written to


def _as_categories(column: pa.ChunkedArray) -> pd.Categorical:
    """Convert a dictionary column, whose chunks may have different dictionaries, to a categorical.

    The categories are the values that occur, sorted.
    """
    used = (
        chunk.dictionary
        if len(chunk.dictionary) == 1 and not chunk.null_count
        else pc.unique(chunk).dictionary_decode()
        for chunk in column.chunks
        if chunk.null_count < len(chunk)
    )
    names = sorted({name for values in used for name in values.drop_null().to_pylist()})
    code_of = {name: code for code, name in enumerate(names)}
    codes, start = np.full(len(column), -1, np.min_scalar_type(-len(names) - 2)), 0
    for chunk in column.chunks:
        place, start = codes[start : start + len(chunk)], start + len(chunk)
        if chunk.null_count < len(chunk):
            recoded = np.array([*(code_of.get(name, -1) for name in chunk.dictionary.to_pylist()), -1])
            is_constant = len(recoded) == 2 and not chunk.null_count
            place[:] = recoded[0 if is_constant else chunk.indices.fill_null(-1).to_numpy()]
    return pd.Categorical.from_codes(codes, pd.Index(names, dtype="str"), validate=False)
