"""Solvers that play the same boards until each pair of them has a verdict.

A pair's verdict is the first that `base.sequential` gives on their trials in order, so it follows from their
results alone. Pairs are judged at fixed trial counts, called looks. A solver plays up to the furthest look
that any of its pairs needs, and no further.
"""

from dataclasses import dataclass, field

from minesweep.base.blocks import BlockSums
from minesweep.base.sequential import Decision, decide
from minesweep.model.tally import Shard

MOST_CONTESTANTS = 64  # pairs grow as the square


@dataclass(unsafe_hash=True)
class Contest:
    margin: float
    members: tuple[str, ...] = ()  # point ids
    scores: dict[str, BlockSums] = field(init=False, compare=False, repr=False)
    _decisions: dict[frozenset[str], Decision] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.scores, self._decisions = {member: BlockSums() for member in self.members}, {}

    def add(self, shard: Shard) -> None:
        if shard.scores is not None:
            self.scores[shard.point.id].add(shard.start, shard.stop, shard.scores)

    def goal(self, member: str) -> int:
        return max(decision.trials for decision in self._decisions_of(member))

    def forecast(self, member: str) -> int:
        return max(decision.forecast for decision in self._decisions_of(member))

    def is_decided(self, member: str) -> bool:
        return all(decision.verdict for decision in self._decisions_of(member))

    def _decisions_of(self, member: str) -> list[Decision]:
        return [self._decision(frozenset((member, rival))) for rival in self.members if rival != member]

    def _decision(self, pair: frozenset[str]) -> Decision:
        """Judge a pair, reusing the last decision until both solvers have played the trials it asked for."""
        a, b = (self.scores[member] for member in sorted(pair))
        last = self._decisions.get(pair)
        if not last or not (last.verdict or a.trials.gaps(last.trials) or b.trials.gaps(last.trials)):
            self._decisions[pair] = decide(a, b, self.margin, len(self.members))
        return self._decisions[pair]
