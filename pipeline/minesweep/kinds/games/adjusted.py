"""Win rates and their differences with the luck taken out. `minesweep_engine.play.luck` has the theory."""

from math import hypot, sqrt

import numpy as np
import pyarrow as pa

from minesweep.base.blocks import BlockSums, paired_blocks
from minesweep.base.statistics import Z95, Interval, mean_se
from minesweep.model.sample import Sample, mean_columns
from minesweep.model.table import FLOAT, Column, Row
from minesweep.model.tally import Tally
from minesweep.present import fields
from minesweep_engine.game.rules import LUCK_STEPS


def adjusted_columns(name: str, meaning: str) -> tuple[Column, ...]:
    low = Column(f"{name}_low", FLOAT, "The low end of its 95% interval.")
    return *mean_columns(name, meaning), low, Column(f"{name}_high", FLOAT, "The high end of that interval.")


def adjusted_field(column: str, form: str = ".2f") -> fields.Field:
    """Make the display field of a luck-adjusted rate, left blank where every layout was played."""
    rate = fields.rate("luck-adjusted", column, form)
    return rate._replace(
        cells=lambda rows: rate.cells([{column: None} if at["seed"] is None else at for at in rows])
    )


def adjusted_steps(rows: pa.Table) -> pa.Array:
    """Compute `won - luck` for each game, in units of 1 / LUCK_STEPS; null if no luck was stored."""
    scores = rows["won"].to_numpy() - rows["luck"].to_numpy()
    return pa.array(np.rint(scores * LUCK_STEPS), from_pandas=True)


def adjusted_rate(sample: Sample, tally: Tally) -> Row:
    name, total, trials = "adjusted_win_rate", tally.get("adjusted"), sample.trials
    if total is None:
        return {}
    if not sample.random:
        return _exact(name, tally["wins"] / trials) if sample.exact else {}
    error = mean_se(total, tally["adjusted_squared"], trials)
    return _estimate(name, total / (trials * LUCK_STEPS), error and error / LUCK_STEPS, trials, lowest=0.0)


def adjusted_difference(sample: Sample, difference: float, a: BlockSums, b: BlockSums) -> Row:
    """Estimate a's luck-adjusted win rate minus b's, as the `adjusted_difference` columns.

    `sample` describes the trials that both played, and `difference` is the plain difference on those. Return
    {} if luck is not stored for all of them.
    """
    name, (differences, sizes) = "adjusted_difference", paired_blocks(a, b)
    if (a.trials & b.trials).count < sample.trials or not len(sizes):
        return {}
    if not sample.random:
        return _exact(name, difference) if sample.exact else {}
    trials = float(sizes.sum())
    mean, scatter = float(differences.sum()) / trials, trials**2 - float((sizes**2).sum())
    error = sqrt(((differences - mean * sizes) ** 2).sum() / scatter) if scatter else None
    return _estimate(name, mean, error, trials, lowest=-1.0)


def adjusted_interval(mean: float, error: float, trials: float) -> Interval:
    """Compute the normal interval, widened for rare outcomes that the sample has not met.

    As in Wilson's, a sample without any scatter still leaves 3.84 games of doubt. That matters for a solver
    that nearly always wins or loses, and for two that nearly always agree.
    """
    reach = Z95 * hypot(error, Z95 / trials)
    return Interval(mean - reach, mean + reach)


def _estimate(name: str, mean: float, error: float | None, trials: float, lowest: float) -> Row:
    """Build the value, error and interval columns of an estimate, clipping the value and interval.

    A luck-adjusted mean of few games can fall outside the possible range, `lowest` to 1.
    """
    value, low, high = np.clip([mean, *adjusted_interval(mean, error or 0.0, trials)], lowest, 1.0).tolist()
    return _row(name, value, error, low, high)


def _exact(name: str, plain: float) -> Row:
    """Build the columns of a rate over every layout: the plain value, with no error."""
    return _row(name, plain, 0.0, plain, plain)


def _row(name: str, *values: float | None) -> Row:
    return dict(zip((name, f"{name}_se", f"{name}_low", f"{name}_high"), values, strict=True))
