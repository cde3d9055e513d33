import random
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from engine import naive
from minesweep.boards.text import view_rows
from minesweep.kinds.pattern import figures
from minesweep.kinds.pattern.reading import pattern_of
from minesweep_engine.census.placements import count_fitting

PATTERN = "experiment=pattern"


def test_odds_are_those_of_listing_every_layout():
    rng = random.Random(0)
    for _ in range(40):
        cells = list(np.ndindex(shape := (rng.randint(1, 4), rng.randint(3, 5))))
        hidden = rng.sample(cells, min(rng.randint(2, 8), len(cells)))
        view = naive.view_of(shape, set(hidden[: rng.randint(0, 4)]), set(cells) - set(hidden))
        pattern, unknown = pattern_of("/".join(view_rows(view))), rng.randint(0, 3)
        for mines in range(len(hidden) + unknown + 2):
            fitting = [
                chosen
                for chosen in map(set, combinations([*hidden, *range(unknown)], mines))
                if all(len(chosen & under) == number for under, number in naive.clues_of(view))
            ]
            odds = pattern.odds(unknown, mines)
            assert bool(odds) == bool(fitting)
            if odds:
                shares = odds.cells | ({0: odds.rest} if unknown else {})
                assert shares == {
                    at: Fraction(sum(at in each for each in fitting), len(fitting)) for at in shares
                }


@pytest.mark.parametrize("clue_count", [0, 3, 15, 40])
def test_the_exhaustive_count_of_any_range_is_that_of_itertools(clue_count):
    rng, every = random.Random(clue_count), list(combinations(range(18), 9))
    start, stop = 1234, 30_000
    truth = set(rng.choice(every[start:stop]))
    unders = [tuple(rng.sample(range(12), 3)) for _ in range(clue_count)]
    clues = [(under, len(truth.intersection(under))) for under in unders]
    fitting = [
        chosen
        for chosen in map(set, every[start:stop])
        if all(len(chosen.intersection(under)) == number for under, number in clues)
    ]
    mined = [sum(cell in chosen for chosen in fitting) for cell in range(13)]
    assert count_fitting(clues, 13, 18, 9, start, stop) == (len(fitting), mined)


def test_h1h1h_is_the_fifty_fifty(run):
    sweep = "unknown=3,20,65000", "mines=1,2,5", "exhaustive_limit=1e5"
    run("experiment=fifty_fifty", *sweep)
    tables = run(PATTERN, "pattern=H1H1H", *sweep)
    middle = tables["pattern"].query("col == 2")[
        ["p_mine_fraction", "p_rest_fraction", "exhaustive_fraction"]
    ]
    expected = tables["fifty_fifty"][["p_middle_fraction", "p_rest_fraction", "exhaustive_fraction"]]
    assert middle.fillna("").to_numpy().tolist() == expected.fillna("").to_numpy().tolist()


def test_any_spelling_is_one_point_and_its_count_agrees_with_the_formula(run):
    Path("saved.txt").write_bytes("? ? ? ? ?\r\n? 1 2 ? ?\r\n".encode("utf-8-sig"))
    table = run(PATTERN, "pattern=HHHHH/H12HH,hhhhh/h12hh,saved.txt", "unknown=6", "mines=4")["pattern"]
    assert len(table) == 8
    assert table["exhaustive_fraction"].equals(table["p_mine_fraction"])


def test_points_that_cannot_fit_are_named_and_the_rest_go_on(run, succeeds):
    sweep = PATTERN, "pattern=H1H1H", "unknown=2", "mines=0,2,5,9"
    assert run(*sweep)["pattern"].dropna()["mines"].tolist() == [2, 2, 2]
    assert "3 points cannot fit H1H1H" in succeeds("run", *sweep, "out=run")


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("HH/12", "r1c0 (1) and r1c1 (2)"),
        ("H3H", "the 3 at r0c1"),
        ("HHH/1", "rows of one length"),
        ("000", "hidden cells"),
        ("absent.txt", "absent.txt"),
        ("/".join(["H" * 21, "H3" * 10 + "H"] * 8 + ["H" * 21]), "too entangled"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(cli, pattern, cause):
    status, _, err = cli("run", PATTERN, f"pattern={pattern}", "--dry-run")
    assert status == 2
    assert cause in err


def test_the_figure_marks_where_the_safest_cell_changes(run):
    (plot,) = figures.plots(
        run(PATTERN, "pattern=H1H1H", "unknown=6,40", "mines=8", "exhaustive_limit=0")["pattern"]
    )
    (label,) = plot.figure.axes[1].texts
    assert (label.get_position()[0], label.get_text()) == (0.5, "A, rest → B")


def test_a_file_that_needs_an_option_of_analyze_gets_other_advice(cli, in_tmp):
    Path("pattern.txt").write_text("HHHH/H12H/HHHH\n")
    status, _, err = cli("run", "experiment=pattern", "pattern=pattern.txt", "--dry-run")
    assert (status, "write a line of H and 0 to 8 for each row" in err) == (2, True)
