"""Whether a published figure and ours agree.

A published figure stands for every value that rounds to it, so only the gap beyond half a unit of
its last digit counts. That gap, over the two sides' combined standard error, is `z`.
"""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction

AGREEMENT_Z = 3.0  # the first-click paper's own test


class Agreement(StrEnum):
    MATCHES = "matches"  # neither side is sampled, and every printed digit is ours
    AGREES = "agrees"
    DIFFERS = "differs"
    IMPOSSIBLE = "impossible"  # above an exact upper bound
    TOO_FEW_TRIALS = "too few trials"  # we have fewer than the source


@dataclass(frozen=True)
class Check:
    """A published figure beside our value for it."""

    source: str
    claim: str
    setting: str
    published_text: str
    measured: float | Fraction
    point_id: str
    published_se: float = 0.0
    measured_se: float = 0.0
    enough_trials: bool = True
    sampled: bool = False
    impossible: bool = False
    note: str = ""

    @property
    def published(self) -> Fraction:
        return _printed(self.published_text)[0]

    @property
    def z(self) -> float | None:
        """Return our value minus the published one, beyond its rounding, in standard errors.

        Return None if neither value has a sampling error.
        """
        error = math.hypot(self.published_se, self.measured_se)
        return self._gap(self.measured) / error if error > 0 else None

    @property
    def verdict(self) -> Agreement:
        if self.impossible:
            return Agreement.IMPOSSIBLE
        if not self.enough_trials:
            return Agreement.TOO_FEW_TRIALS
        z = self.z
        close = self._gap(self.measured) == 0 if z is None else abs(z) <= AGREEMENT_Z
        if not close:
            return Agreement.DIFFERS
        return Agreement.AGREES if self.sampled else Agreement.MATCHES

    def as_share(self, their_trials: int | None, our_trials: int | None) -> "Check":
        """Return a copy with binomial standard errors for both values. Pass None as an exact value's trials.

        Both errors use the rate that the two sides would share if they agreed, because a side's own rate
        would give an error of zero whenever it saw no success.
        """
        rate = float(self.published)
        if not our_trials:
            rate = float(self.measured)
        elif their_trials:
            rate = (rate * their_trials + float(self.measured) * our_trials) / (their_trials + our_trials)
        variance = rate * (1 - rate)
        return replace(
            self,
            published_se=math.sqrt(variance / their_trials) if their_trials else 0.0,
            measured_se=math.sqrt(variance / our_trials) if our_trials else 0.0,
            sampled=bool(their_trials or our_trials),
        )

    def exceeds(self, ceiling: float, their_trials: int) -> bool:
        """Tell whether the published share is too high for a sample whose true rate is at most `ceiling`."""
        return self._gap(ceiling) < -AGREEMENT_Z * math.sqrt(ceiling * (1 - ceiling) / their_trials)

    def _gap(self, value: float | Fraction) -> float:
        published, half_unit = _printed(self.published_text)
        gap = Fraction(value) - published
        return math.copysign(abs(gap) - half_unit, gap) if abs(gap) > half_unit else 0.0


def _printed(text: str) -> tuple[Fraction, Fraction]:
    """Read a printed figure, and return its value and how far rounding may have moved it."""
    if "/" in text:
        return Fraction(text), Fraction(0)
    number = Decimal(text.removesuffix("%")).scaleb(-2 if text.endswith("%") else 0)
    return Fraction(number), Fraction(10) ** int(number.as_tuple().exponent) / 2
