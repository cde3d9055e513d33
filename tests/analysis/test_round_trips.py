"""Whatever is written is read back, and nothing else is ever read in its place."""

import contextlib
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.spellings import EXPLICIT, FREE, opened, positions
from minesweep import InputError, analyze
from minesweep.boards.reading.puzzles import read_puzzle
from minesweep.boards.writers import layout_text, mbf_bytes

seeded = settings(derandomize=True, deadline=None, database=None)
SAMPLES = [path.read_bytes() for path in sorted((Path(__file__).parents[1] / "data/formats").glob("[!.]*"))]
saved = st.tuples(st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))


@pytest.mark.parametrize("name", EXPLICIT)
@settings(seeded, max_examples=15)
@given(positions(), saved)
def test_a_named_format_reads_back(name, position, how):
    view, mines, flags = position
    read = read_puzzle(EXPLICIT[name](*position).replace("\n", how[0]).encode(how[1]), mines)
    assert read.view.tolist() == view.tolist()
    assert name in ("ours", "jsminesweeper, lost") or read.flags.tolist() == flags.tolist()


def settlements(data, mines, **options):
    """The view that is read, or every view to which the options that a refusal names lead."""
    try:
        return [read_puzzle(data, mines, **options).view.tolist()]
    except InputError as refusal:
        offers = [
            {"hidden": shlex.split(s)[0]} for s in re.findall(r"--hidden=(\S+?)\.?(?: |$)", str(refusal))
        ]
        offers += [{"labels": True}, {"labels": False}] * ("--labels" in str(refusal))
        offers = [offer for offer in offers if not offer.keys() <= options.keys()]
        if not offers:
            raise
        return [view for offer in offers for view in settlements(data, mines, **options, **offer)]


@pytest.mark.parametrize("name", FREE)
@settings(seeded, max_examples=20)
@given(positions(least=3), saved)
def test_a_grid_reads_back_or_the_refusal_names_the_option_that_settles_it(name, position, how):
    data = FREE[name](*position).replace("\n", how[0]).encode(how[1])
    assert position[0].tolist() in settlements(data, position[1])


@settings(seeded, max_examples=40)
@given(st.integers(0, 2**32), st.integers(1, 20), st.integers(1, 20))
def test_a_layout_reads_back_as_the_view_after_its_click(seed, rows, cols):
    rng = np.random.default_rng(seed)
    layout = rng.random((rows, cols)) < 0.15
    click = (int(rng.integers(rows)), int(rng.integers(cols)))
    layout[click] = False
    text = layout_text(layout)
    record = {"layout": text, "click_row": click[0], "click_col": click[1], "mines": layout.sum()}
    for source, option in [(mbf_bytes(layout), click), (text, click), (layout, click), (record, None)]:
        read = read_puzzle(source, click=option)
        assert (read.view.tolist(), read.mines) == (opened(layout, [click]).tolist(), layout.sum())


@st.composite
def damaged_samples(draw):
    data = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        data = (
            data[:start] + draw(st.binary(max_size=2) | fragments) + data[start + draw(st.integers(0, 12)) :]
        )
    return data


PIECES = [
    *'0123489HFx.?*#_-,;|\t \n\n\n[]{}":',
    "-1",
    "```",
    "[view]\n",
    "[real]\n",
    "2x2x1\n",
    " mines",
    "r1",
]
fragments = st.lists(st.sampled_from(PIECES), max_size=25).map(lambda pieces: "".join(pieces).encode())


@settings(seeded, max_examples=600)
@given(
    st.binary(max_size=40) | st.text(max_size=20).map(str.encode) | fragments | damaged_samples(),
    st.sampled_from([None, 1, 11]),
    st.sampled_from([{}, {}, {"click": "corner"}, {"hidden": "."}, {"labels": True}]),
)
def test_arbitrary_bytes_get_an_answer_or_a_refusal(data, mines, options):
    with contextlib.suppress(InputError):
        analysis = analyze(data, mines, **options)
        assert np.nansum(analysis.probability) == pytest.approx(analysis.mines)
