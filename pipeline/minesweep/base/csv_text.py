"""CSV in which users' text stays text."""

from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

_FORMULA_START = r"^([=+\-@\t\r])"
_PLAIN_NUMBER = r"^[+-]?[0-9.]+(/[0-9]+)?$"


def write_csv(table: pa.Table, file: BinaryIO, header: bool = True) -> None:
    """Write a table as CSV, with an apostrophe before text that a spreadsheet would run as a formula."""
    columns = list(map(_as_cells, table.columns))
    options = pyarrow.csv.WriteOptions(include_header=header, quoting_header="none")
    pyarrow.csv.write_csv(pa.table(columns, names=table.column_names), file, options)


def _as_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_list(column.type):  # such as a cell: "3 5"
        column = pc.binary_join(column.cast(pa.list_(pa.string())), " ")
    return _defused(column) if pa.types.is_string(column.type) else column


def _defused(text: pa.ChunkedArray) -> pa.ChunkedArray:
    risky = pc.match_substring_regex(text, _FORMULA_START)
    if not pc.any(risky).as_py():
        return text
    marked = pc.replace_substring_regex(text, _FORMULA_START, r"'\1")
    return pc.if_else(pc.match_substring_regex(text, _PLAIN_NUMBER), text, marked)
