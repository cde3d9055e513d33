from hypothesis import given, settings
from hypothesis import strategies as st

from minesweep.base.ranges import Ranges

edits = st.lists(st.tuples(st.booleans(), st.integers(0, 20), st.integers(0, 20)), max_size=8)


def build(steps):
    ranges, plain = Ranges(), set()
    for adding, start, stop in steps:
        (ranges.add if adding else ranges.remove)(start, stop)
        (plain.update if adding else plain.difference_update)(range(start, stop))
    return ranges, plain


def members(ranges):
    return [trial for start, stop in ranges for trial in range(start, stop)]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(edits, edits, st.integers(0, 25))
def test_ranges_behave_as_sets(steps, other_steps, limit):
    (ranges, plain), (other, other_plain) = build(steps), build(other_steps)
    assert members(ranges) == sorted(plain)
    assert (ranges.count, ranges.stop, bool(ranges)) == (len(plain), max(plain, default=-1) + 1, bool(plain))
    assert len(list(ranges)) == sum(trial - 1 not in plain for trial in plain)
    assert members(ranges.gaps(limit)) == sorted(set(range(limit)) - plain)
    assert members(ranges & other) == sorted(plain & other_plain)
