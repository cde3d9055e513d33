"""A column that figures show, with its 95% interval."""

from dataclasses import dataclass

import pandas as pd

from minesweep.base.statistics import Z95


@dataclass(frozen=True)
class Quantity:
    table: str
    column: str
    stem: str  # the start of its figures' file names
    name: str
    interval: str | None  # None if values are exact
    is_rate: bool
    signed: bool = False  # whether it can be negative
    preferred: str | None = None  # a better estimate of the same rate, shown in the rows that have it

    def explain(self, marks: str, than: str) -> str:
        """Return a caption's sentence that says which intervals the `marks` (bars or bands) show."""
        return f"{marks} are {self.interval}, and may be {than}." if self.interval else "Values are exact."

    def attach(self, points: pd.DataFrame) -> pd.DataFrame:
        """Add this quantity to the points as `_value`, `_low` and `_high`, and drop the points without it."""
        if self.preferred in points:
            ends = {self.column + end: f"{self.preferred}{end}" for end in ("", "_low", "_high")}
            better = {
                plain: points[other].astype(float).fillna(points[plain]) for plain, other in ends.items()
            }
            points = points.assign(**better)
        value = points[self.column].astype(float)
        if self.interval is None:
            low = high = value
        elif self.is_rate:
            low, high = points[f"{self.column}_low"], points[f"{self.column}_high"]
        else:
            margin = Z95 * points[f"{self.column}_se"].astype(float)
            stored = points.reindex(columns=[f"{self.column}_low", f"{self.column}_high"]).astype(float)
            low, high = stored.iloc[:, 0].fillna(value - margin), stored.iloc[:, 1].fillna(value + margin)
            low = low.clip(lower=None if self.signed else 0)
        low, high = low.astype(float).fillna(value), high.astype(float).fillna(value)
        # mark only the crossings of this quantity; a measure's quantity is in the column `name`
        if "_crossings" in points:
            names = points.get("name", [self.column] * len(points))
            rows = zip(points["_crossings"], names, strict=True)
            marks = [[at for at in found if at["rate"] == name] for found, name in rows]
            points = points.assign(_marks=pd.Series(marks, points.index, object))
        return points.assign(_value=value, _low=low, _high=high)[value.notna()]
