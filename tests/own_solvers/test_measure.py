"""Users' own measurements, as docs/guides/measure.md shows them."""

import math
import random
import re
import statistics
from fractions import Fraction
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import stats

import minesweep
from minesweep.kinds import KINDS
from minesweep.kinds.measure.moments import Moments
from minesweep.model.tally import add_tallies
from minesweep.play.measure import find_measure
from minesweep.play.measuring import measure
from minesweep.players.own.protocol import Fault
from minesweep.present.quantity import Quantity
from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.solvers.registry import BUILT_IN
from runs import summary

RUN = ("run", "experiment=measure", "workers=0", "out=run")
DEAL = Deal(Board(5, 5, 4), Convention.SAFE, (0, 0))


@pytest.mark.parametrize("scale", [5e-324, 1.0, 1e300])
def test_floats_add_up_exactly_however_they_are_cut(scale):
    rng = np.random.default_rng(0)
    values = rng.normal(size=200) * 10.0 ** rng.integers(-6, 6, 200) * scale
    rows = pa.table({"name": rng.choice(["min", "errors"], 200), "value": values})
    whole = KINDS["measure"].tally_rows(None, rows)
    for size in (1, 7):
        starts = rng.permutation(range(0, 200, size))
        tallies = (KINDS["measure"].tally_rows(None, rows.slice(start, size)) for start in [*starts, 200])
        assert reduce(add_tallies, tallies) == whole

    own = values[np.array(rows["name"]) == "min"].tolist()
    moments = Moments(**whole["values"]["min"])
    assert moments.mean == statistics.mean(map(Fraction, own))
    assert (moments.trials, moments.min, moments.max) == (len(own), min(own), max(own))
    expected = statistics.stdev(own) / math.sqrt(len(own))
    assert moments.mean_se == pytest.approx(expected, rel=1e-12, abs=1e-323)


def test_a_rate_gets_wilsons_interval_and_any_other_value_the_normal_one(write, succeeds, no_report):
    write(
        "mine.py",
        """
        def shape(game):
            opened = (game.view >= 0).sum()
            return {"always": True, "never": 0, "rare": opened == 4, "opened": opened}
        """,
    )
    printed = succeeds(*RUN, "measure=mine:shape", "board=5x5/4", "trials=40")
    table = summary("run", "measure").set_index("name")
    assert 0 < table.loc["rare", "mean"] < 0.1
    for row in table.loc[["always", "never", "rare"]].itertuples():
        expected = stats.binomtest(round(40 * row.mean), 40).proportion_ci(method="wilson")
        assert (row.mean_low, row.mean_high) == pytest.approx(expected)
    opened = table.loc["opened"]
    expected = stats.norm.interval(0.95, opened["mean"], opened["mean_se"])
    assert (opened["mean_low"], opened["mean_high"]) == pytest.approx(expected)
    assert re.search(r"always .* 1 \[0.912, 1.000\]", printed)
    assert re.search(r"opened .* ± ", printed)
    drawn = Quantity("measure", "mean", "", "", "95% intervals", False).attach(table)
    assert drawn[["_low", "_high"]].values.tolist() == table[["mean_low", "mean_high"]].values.tolist()


def test_a_measure_of_every_layout_agrees_with_the_built_in_kinds(write, no_report):
    write(
        "mine.py",
        """
        import minesweep
        from careful import Careful
        def shape(game, solver="safest"):
            opened = (game.view >= 0).sum()
            moves = game.play(Careful if solver == "own" else solver)
            values = {"opened": opened, "won": game.won, "guesses": sum(move.guess for move in moves)}
            return values | ({"lost": 1} if game.lost else {})
        """,
    )
    sweep = {"board": "4x2/2", "trials": "all", "workers": 0, "out": "run"}
    minesweep.run(experiment="games", solver=["safest", "careful:Careful"], **sweep)
    minesweep.run(experiment="first_click", click="corner", convention="safe", **sweep)
    tables = minesweep.run(
        experiment="measure", measure={"mine:shape": {"solver": ["safest", "own"]}}, **sweep
    ).tables
    for solver, stored in (("safest", "safest"), ("own", "careful:Careful")):
        table = tables["measure"]
        found = table[table["measure_params"] == f'{{"solver": "{solver}"}}'].set_index("name")
        games = tables["games"].set_index("solver").loc[stored]
        assert found["mean_fraction"].to_dict() == {
            "guesses": games["mean_guesses_fraction"],
            "lost": "1/1",
            "opened": tables["first_click"]["mean_opened_fraction"].item(),
            "won": games["win_rate_fraction"],
        }
        assert found.loc["lost", "trials"] == 21 - games["wins"] > 0


def test_precision_waits_for_every_name_and_for_an_event_not_yet_seen(write, no_report):
    write(
        "mine.py",
        "def rare(game, weight): return {'soon': game.three_bv / 1e4, 'bv': weight * game.three_bv}",
    )
    means = minesweep.run(
        *RUN[1:], "measure=mine:rare", "measure.mine:rare.weight=0,0.01", "board=beginner", precision=0.004
    ).tables["measure"]
    idle, weighted = (row for row in means.itertuples() if row.name == "bv")
    assert idle.trials == 10_000  # the cap: a value that has not varied may hide an event of any size
    assert 0.0035 < 1.96 * weighted.mean_se < 0.004
    assert 500 < weighted.trials < 10_000


def test_the_example_is_published_and_verified_without_being_run(cli, desk, request):
    (desk / "shapes.py").write_text((desk / "shapes.py").read_text() + "\nopen('ran', 'w')")
    sweep = ("measure=shapes:shapes", "board=8x8", "density=0,0.2,0.4,0.9", "trials=20")
    assert cli(*RUN, *sweep)[0] == 0
    assert (desk / "run/figures/measure_islands_by_density.png").exists()
    means = minesweep.load("run", "measure").set_index(["mines", "name"])
    assert means.loc[0, "mean"].to_dict() == {"islands": 0, "most_zeros": 64, "openings": 1, "three_bv": 1}
    assert 0 < means.loc[(26, "most_zeros"), "trials"] < means.loc[(26, "openings"), "trials"] == 20

    (desk / "ran").unlink()
    request.getfixturevalue("no_figures")
    assert cli("publish", "run", "--to", "dataset")[0] == 0
    for source in ("run", "dataset"):
        status, out, _ = cli("verify", source, "--sample", "all")
        assert (status, "measured by a user's function" in out) == (0, True)
        rows = minesweep.load(source, "measure_results")
        assert rows.groupby(["mines", "name"])["value"].mean().to_dict() == means["mean"].to_dict()
    assert not (desk / "ran").exists()

    (file,) = (desk / "dataset/data/measure_results").rglob("*.parquet")
    rows = pq.read_table(file)
    values = pa.array([rows["value"][0].as_py() + 1, *rows["value"][1:].to_pylist()])
    pq.write_table(rows.set_column(rows.column_names.index("value"), "value", values), file)
    status, out, err = cli("verify", "dataset")
    assert (status, "trials 0 to" in out + err) == (1, True)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ({"x": math.nan}, "'x' is nan"),
        ({"x": np.float32("inf")}, "finite number"),
        ({"x": 10**400}, "OverflowError"),
        ({"x": None}, "'x' is None"),
        ({"x": "3"}, "'x' is '3'"),
        ({"x": np.str_("3")}, "finite number"),
        ({"x": 1j}, "finite number"),
        ({"x": np.ones(1)}, "finite number"),
        ({3: 1}, "the name 3"),
        ({str(number): 0 for number in range(1001)}, "over 1,000 names"),
        (7, "Return a dict"),
        (None, "returned None"),
    ],
)
def test_a_value_that_is_no_number_names_its_trial(result, message):
    results = iter([{"x": Fraction(1, 2), "y": np.int8(3), "z": np.array(True)}, {}, result])
    fault = measure(lambda game: next(results), DEAL, 10, 20, lambda error: Fault(repr(error)))
    assert re.match(f"in trial 12: .*{message}", fault.message)


def test_random_draws_depend_on_the_trial_alone():
    def draw(game):
        return {"python": random.random(), "numpy": np.random.random()}

    values = measure(draw, DEAL, 0, 4, repr).value
    assert measure(draw, DEAL, 2, 4, repr).value == values[4:]
    assert len(set(values)) == 8


def test_an_exception_fails_its_point_and_no_other(cli, write, no_report):
    write("mine.py", "def ratio(game):\n return {'ratio': 1 / (game.three_bv - 5)}")
    first = next(trial for trial in range(99) if minesweep.deal("5x5/4", trial=trial).three_bv == 5)
    status, _, err = cli(*RUN, "measure=mine:ratio", "board=5x5/4,expert", "trials=99")
    assert status == 1
    assert f"mine:ratio, in trial {first}: ZeroDivisionError: division by zero (mine.py:2)" in err
    assert "return {'ratio': 1 / (game.three_bv - 5)}" in err  # its traceback
    trials = summary("run", "measure").set_index("board")["trials"]
    assert trials["expert"] == 99
    stored = pq.read_table("run/trials/measure").to_pandas().query("board == '5x5/4'")["trial"].tolist()
    assert (first in stored, len(stored)) == (False, trials.get("5x5/4", 0))


def test_a_measure_that_returns_nothing_leaves_nothing_to_publish(cli, write, no_report):
    write("mine.py", "def never(game): return {}")
    assert cli(*RUN, "measure=mine:never", "trials=3")[0] == 0
    status, _, err = cli("publish", "run", "--to", "dataset")
    assert (status, "returned no values" in err) == (2, True)


def test_a_crash_is_an_error_and_not_the_end_of_the_worker(write):
    write("mine.py", "import os\ndef crash(game): os._exit(3)")
    with pytest.raises(minesweep.MinesweepError, match=r"mine:crash crashed: .*status 3"):
        find_measure("mine:crash", {}, None, "").take(DEAL, 0, 1)


def test_a_new_version_of_a_solver_is_a_new_point_only_for_a_measure_that_plays(write, monkeypatch):
    write("plays.py", "def f(game): return {'moves': len(game.play())}")
    write("looks.py", "def f(game): return {'mines': game.mines}")

    def versions():
        return [find_measure(f"{module}:f", {}, None, "").version for module in ("plays", "looks")]

    plays, looks = versions()
    monkeypatch.setitem(BUILT_IN, "added", {"1": BUILT_IN["best"]["1"]})
    assert versions() == [plays, looks]
    monkeypatch.setitem(BUILT_IN["best"], "next", BUILT_IN["best"]["1"])
    assert [new == old for new, old in zip(versions(), (plays, looks), strict=True)] == [False, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "measure=mine:shape"),
        (("measure=shapes",), "module:function"),
        (("measure=shapes:shape",), "no attribute 'shape'"),
        (("measure=shapes:shapes", "measure.shapes:shapes.radius=1"), "unexpected keyword argument 'radius'"),
        (("measure=shapes:shapes", "measure.shape.radius=1"), "shape is not in the run"),
        (("measure=shapes:shapes", "solver=best"), "solver has no meaning"),
        (("--config-dir", "conf", "measure=bare"), "_target_"),
    ],
)
def test_a_measure_that_cannot_start_is_bad_input(cli, write, desk, arguments, message):
    write("shapes.py", "def shapes(game): return {}")
    write("conf/measure/bare.yaml", "radius: 1")
    status, _, err = cli(*RUN, *arguments)
    assert (status, message in err, (desk / "run").exists()) == (2, True, False)
