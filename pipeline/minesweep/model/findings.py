"""The results of `minesweep verify`, and comparisons that report where stored and recomputed rows differ."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from minesweep.base.errors import DamageError, MinesweepError
from minesweep.model.table import Table

MOST_LISTED = 20
_TOLERANCE = 1e-9  # another SciPy or processor may round differently


@dataclass
class Findings:
    checked: Counter[str] = field(default_factory=Counter)
    skipped: dict[str, set[str]] = field(default_factory=dict)  # point ids, by reason
    problems: list[str] = field(default_factory=list)
    unlisted: int = 0
    unfinished: str | None = None  # what a run still lacks, which is no fault in what it holds

    def fail(self, problem: str) -> None:
        if len(self.problems) < MOST_LISTED:
            self.problems.append(problem)
        else:
            self.unlisted += 1

    def skip(self, point_id: str, reason: str) -> None:
        self.skipped.setdefault(reason, set()).add(point_id)

    @contextmanager
    def reading(self, place: str) -> Iterator[None]:
        """Record an exception in the block as a problem at `place`: changed data can break any check."""
        try:
            yield
        except DamageError as error:
            self.fail(str(error))
        except MinesweepError:
            raise
        except Exception as error:
            self.fail(f"{place} cannot be checked: {type(error).__name__}: {error}")

    def compare(self, place: str, stored: Mapping[str, Any], recomputed: Mapping[str, Any]) -> bool:
        """Check that two rows agree. A column that only one has is from another release, and is skipped."""
        wrong = [
            name for name in stored if name in recomputed and not same_value(stored[name], recomputed[name])
        ]
        if wrong:
            more = f" ({', '.join(wrong[1:])} too)" if wrong[1:] else ""
            self.fail(f"{place}: {_difference(wrong[0], stored[wrong[0]], recomputed[wrong[0]])}{more}")
        return not wrong

    def compare_tables(self, path: str, table: Table, stored: pa.Table, recomputed: pa.Table) -> set[str]:
        """Compare two tables' rows, matched by their keys. Return the ids of the points that differ."""
        self.checked["summary rows recomputed"] += len(stored)
        if stored.equals(recomputed.select([at for at in stored.column_names if at in table.schema.names])):
            return set()
        keys = table.keys
        expected = dict(_keyed(recomputed.to_pylist(), keys))
        differing = []
        for key, row in _keyed(stored.to_pylist(), keys):
            place = f"{path}, {_describe(row, keys)}"
            if key not in expected:
                self.fail(f"{place}: nothing that is stored gives this row")
                differing.append(row)
            elif not self.compare(place, row, expected.pop(key)):
                differing.append(row)
        for row in expected.values():
            self.fail(f"{path}, {_describe(row, keys)}: the row is missing")
        return {row["point_id"] for row in differing if "point_id" in row}


def _keyed(rows: Iterable[dict[str, Any]], keys: Sequence[str]) -> Iterator[tuple[object, dict[str, Any]]]:
    """Pair each row with its values in the columns `keys`, and a number that tells repeats apart.

    A key can repeat, as when two seeds reproduce the same published claim.
    """
    seen: Counter[object] = Counter()
    for row in rows:
        key = tuple(row[name] for name in keys)
        seen[key] += 1
        yield (key, seen[key]), row


def _describe(row: Mapping[str, Any], keys: Sequence[str]) -> str:
    return " ".join(f"{name}={row[name]}" for name in ("board", "solver", *keys) if name in row)


def same_value(stored: object, recomputed: object) -> bool:
    if isinstance(stored, float) and isinstance(recomputed, float):
        return math.isclose(stored, recomputed, rel_tol=_TOLERANCE, abs_tol=1e-15)
    if isinstance(stored, list) and isinstance(recomputed, list):
        return len(stored) == len(recomputed) and all(map(same_value, stored, recomputed))
    return stored == recomputed


def _difference(name: str, stored: Any, recomputed: Any) -> str:
    if isinstance(stored, list) and isinstance(recomputed, list):
        for place, (one, other) in enumerate(zip(stored, recomputed, strict=False)):
            if not same_value(one, other):
                return _difference(f"{name}[{place}]", one, other)
        return _difference(f"the length of {name}", len(stored), len(recomputed))
    return f"{name} is {stored!r:.80}, but recomputing gives {recomputed!r:.80}"
