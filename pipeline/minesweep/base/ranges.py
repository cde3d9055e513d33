"""Sets of trial numbers, kept as sorted, disjoint, half-open ranges."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator


class Ranges:
    __slots__ = ("_edges",)

    def __init__(self, ranges: Iterable[tuple[int, int]] = ()) -> None:
        self._edges: list[int] = []  # start, stop, start, stop, ...
        for start, stop in ranges:
            self.add(start, stop)

    def add(self, start: int, stop: int) -> None:
        self._paint(start, stop, inside=True)

    def remove(self, start: int, stop: int) -> None:
        self._paint(start, stop, inside=False)

    def _paint(self, start: int, stop: int, inside: bool) -> None:
        if start >= stop:
            return
        low, high = bisect_left(self._edges, start), bisect_right(self._edges, stop)
        # An odd index lies within a range. An edge is needed only where the state changes.
        edges = [edge for edge, index in ((start, low), (stop, high)) if index % 2 != inside]
        self._edges[low:high] = edges

    def gaps(self, stop: int) -> "Ranges":
        """Find the trials below `stop` that are not in this set."""
        missing = Ranges([(0, stop)])
        for held in self:
            missing.remove(*held)
        return missing

    def __and__(self, other: "Ranges") -> "Ranges":
        both = Ranges(self)
        for gap in other.gaps(self.stop):
            both.remove(*gap)
        return both

    @property
    def stop(self) -> int:
        """Return the highest trial number plus one, or 0 if the set is empty."""
        return self._edges[-1] if self._edges else 0

    @property
    def count(self) -> int:
        return sum(self._edges[1::2]) - sum(self._edges[::2])

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self._edges[::2], self._edges[1::2], strict=True)

    def __bool__(self) -> bool:
        return bool(self._edges)

    def __repr__(self) -> str:
        return f"Ranges({list(self)})"
