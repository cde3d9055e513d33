"""A rate or a mean as summary columns: NAME, NAME_se, NAME_low, NAME_high and NAME_fraction."""

from fractions import Fraction
from typing import NamedTuple, Self

from minesweep.base.statistics import mean_se, rate_se, wilson
from minesweep.model.point import Point
from minesweep.model.table import FLOAT, TEXT, Column, Row, fraction_text


def mean_columns(name: str, meaning: str) -> tuple[Column, ...]:
    return Column(name, FLOAT, meaning), Column(f"{name}_se", FLOAT, f"The standard error of `{name}`.")


def rate_columns(name: str, meaning: str) -> tuple[Column, ...]:
    low = Column(f"{name}_low", FLOAT, "The low end of its 95% Wilson interval.")
    return *mean_columns(name, meaning), low, Column(f"{name}_high", FLOAT, "The high end of that interval.")


def fraction_columns(*names: str) -> list[Column]:
    return [Column(f"{at}_fraction", TEXT, f"`{at}` as `n/d`, once every layout is counted.") for at in names]


class Sample(NamedTuple):
    """A number of trials, from which rates and means are computed with their standard errors.

    An error is estimated for random trials, 0 if every layout was counted, and null for a partial count.
    """

    trials: int
    random: bool
    exact: bool

    @classmethod
    def of(cls, point: Point, trials: int) -> Self:
        return cls(trials, not point.exhaustive, point.exhaustive and trials == point.deal.layouts)

    def rate(self, name: str, hits: int | None) -> Row:
        if hits is None:
            return {}
        row = self._value(name, hits)
        if self.random:
            row[f"{name}_se"] = rate_se(hits, self.trials)
            row[f"{name}_low"], row[f"{name}_high"] = wilson(hits, self.trials)
        elif self.exact:
            row[f"{name}_low"] = row[f"{name}_high"] = row[name]
        return row

    def mean(self, name: str, total: int | None, squares: int | None) -> Row:
        if total is None:
            return {}
        row = self._value(name, total)
        if self.random and squares is not None:
            row[f"{name}_se"] = mean_se(total, squares, self.trials)
        return row

    def _value(self, name: str, total: int) -> Row:
        row: Row = {name: total / self.trials}
        if self.exact:
            row |= {f"{name}_se": 0.0, f"{name}_fraction": fraction_text(Fraction(total, self.trials))}
        return row
