"""Whatever is written is read back, and nothing else is ever read in its place."""

import contextlib
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.spellings import (
    CLICKED_LAYOUTS,
    EXPLICIT,
    FREE,
    LAYOUTS,
    cells,
    joined,
    opened,
    played,
    positions,
)
from minesweep import InputError, analyze
from minesweep.boards.reading.formats import FORMATS
from minesweep.boards.reading.puzzles import read_puzzle

seeded = settings(derandomize=True, deadline=None, database=None)
DATA = Path(__file__).parents[1] / "data"
SAMPLES = [
    path.read_bytes() for name in ("formats", "reports") for path in sorted((DATA / name).glob("[!.e]*"))
]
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


@pytest.mark.parametrize("separator", ["", " ", ",", "\t"])
@pytest.mark.parametrize(("hidden", "zero"), [("#", " "), (" ", "0")])
def test_a_blank_row_inside_a_board_is_read_or_refused(separator, hidden, zero):
    outcomes = []
    for seed in range(60):
        # Two boards, parted by rows that are all zeros or all hidden.
        rng = np.random.default_rng(seed)
        layout = rng.random((9, 5)) < 0.25
        layout[3:6] = False
        layout[[0, -1], 0] = layout[[0, -1], -1] = zero == " "
        clicks = np.argwhere(~layout).tolist() if zero == " " else [(0, 0), (0, 4), (8, 0), (8, 4)]
        view = opened(layout, map(tuple, clicks))
        if len(set(view[4])) > 1:
            continue
        text = joined(cells(view, np.zeros_like(layout), hidden, zero), separator)
        for written in (text, re.sub(r"(?m)^ +$", "", text)):
            with contextlib.suppress(InputError):
                is_right = np.array_equal(read_puzzle(written, layout.sum()).view, view)
                outcomes.append(is_right or not analyze(written, layout.sum()))  # which may yet refuse it
    assert all(outcomes)
    assert len(outcomes) > 10


@pytest.mark.parametrize("separator", ["", " ", ",", "\t"])
def test_blank_zeros_at_an_edge_are_read_or_their_loss_is_told(separator):
    outcomes = set()
    for seed in range(150):
        view, mines, flags = played(seed, 3 + seed % 3, 4 + seed % 4)
        with contextlib.suppress(InputError):
            read = read_puzzle(joined(cells(view, flags, "#", " "), separator), mines)
            outcomes.add(is_whole := read.view.shape == view.shape)
            assert is_whole or "to be {1}x{0} ".format(*read.view.shape) in read.notes[0]
            assert np.array_equal(without_outer_zeros(read.view), without_outer_zeros(view))
    assert outcomes == {True, False}


@pytest.mark.parametrize(("hidden", "separator"), [(".", ""), ("#", ""), (".", " "), ("?", ",")])
def test_no_row_of_a_large_board_with_blank_zeros_is_dropped(hidden, separator):
    for seed in range(25):
        view, mines, flags = played(seed, 16, 30)
        text = joined(cells(view, flags, hidden, " "), separator)
        assert read_puzzle(f"Stuck\n{text}Any ideas?", mines).view.tolist() == view.tolist()


def without_outer_zeros(view):
    rows, cols = np.nonzero(view)
    return view[rows.min() : rows.max() + 1, cols.min() : cols.max() + 1] if view.any() else []


@pytest.mark.parametrize("name", LAYOUTS | CLICKED_LAYOUTS)
@settings(seeded, max_examples=20)
@given(st.integers(0, 2**32), st.integers(1, 24), st.integers(1, 24))
def test_a_layout_reads_back_as_the_view_after_its_click(name, seed, rows, cols):
    rng = np.random.default_rng(seed)
    layout = rng.random((rows, cols)) < 0.15
    click = (int(rng.integers(rows)), int(rng.integers(cols)))
    layout[click] = False
    source = (LAYOUTS | CLICKED_LAYOUTS)[name](layout, click)
    read = read_puzzle(source, click=click if name in LAYOUTS else None)
    assert (read.view.tolist(), read.mines) == (opened(layout, [click]).tolist(), layout.sum())


@pytest.mark.parametrize("name", EXPLICIT | FREE)
def test_text_around_a_board_gives_the_same_view_or_a_refusal(name):
    view, mines, _ = position = played(5, 6, 7, clicks=6)
    text = (EXPLICIT | FREE)[name](*position)
    assert read_puzzle(text, mines).view.tolist() == view.tolist()
    for other in ["Any ideas?", "(3, 4)", "Answer:\n2 5", "```\n[[1, 2]]\n```", "Or this:\nH1H\nHHH", "\0"]:
        for whole in (f"{other}\n{text}", f"{text}\n\nAlso:\n{other}"):
            with contextlib.suppress(InputError):
                assert analyze(whole, mines).view.tolist() == view.tolist()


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
    "(1,1): ",
    "2x2:0,0,m",
    "b=22&m=",
    "02 02 00 ",
    "!",
    "---\n",
]
fragments = st.lists(st.sampled_from(PIECES), max_size=25).map(lambda pieces: "".join(pieces).encode())


@settings(seeded, max_examples=600)
@given(
    st.binary(max_size=40) | st.text(max_size=20) | fragments | damaged_samples(),
    st.sampled_from([None, 1, 4, 11, "unknown"]),
    st.sampled_from([{}, {}, {"click": "corner"}, {"hidden": "."}, {"hidden": "blank"}, {"labels": True}])
    | st.sampled_from([{"format": name} for name in FORMATS]),
)
def test_arbitrary_bytes_get_an_answer_or_a_refusal(data, mines, options):
    with contextlib.suppress(InputError):
        analysis = analyze(data, mines, **options)
        assert analysis.mines is None or np.nansum(analysis.probability) == pytest.approx(analysis.mines)
