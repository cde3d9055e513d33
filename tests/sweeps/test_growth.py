"""Stored data can grow: a later release adds a column and a count to a kind that has stored results."""

import shutil
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import minesweep
from minesweep.kinds import KINDS, TABLES
from minesweep.model.sample import Sample
from minesweep.model.table import FLOAT, INT, Column
from minesweep.model.tally import add_tallies, column_sums

DATA = Path(__file__).parents[1] / "data"
SUITE = ("experiment=suite.yaml", "board=6x5/5")


@pytest.fixture
def later_release(monkeypatch):
    """Its `boards` also keep the mines in their top row."""
    kind = KINDS["boards"]
    compute, tally_rows, summarize = kind.compute, kind.tally_rows, kind.summarize

    def wider(table, column):
        monkeypatch.setitem(TABLES, table.name, replace(table, columns=(*table.columns, column)))
        return TABLES[table.name]

    def compute_more(point, start, stop):
        with monkeypatch.context() as released:
            released.setattr(kind, "trial_schema", kind.trial_schema.remove(len(kind.trial_schema) - 1))
            released.setattr(kind, "tally_rows", tally_rows)
            rows = compute(point, start, stop)
        on_top = [layout.split()[0].count("*") for layout in rows.rows["layout"].to_pylist()]
        more = rows.rows.append_column("on_top", pa.array(on_top, INT))
        return rows._replace(tally=kind.tally_rows(point, more), rows=more)

    def summarize_more(point, totals):
        (row,) = summarize(point, totals)["board_counts"]
        sums = totals.tally.get("on_top"), totals.tally.get("on_top_squared")
        return {"board_counts": [row | Sample.of(point, totals.trials).mean("mean_on_top", *sums)]}

    changes = {
        "trial_schema": kind.trial_schema.append(pa.field("on_top", INT)),
        "trial_table": wider(kind.trial_table, Column("on_top", INT, "", added_later=True)),
        "summaries": (wider(kind.summaries[0], Column("mean_on_top", FLOAT, "")),),
        "compute": compute_more,
        "tally_rows": lambda point, rows: tally_rows(point, rows) | column_sums("on_top", rows["on_top"]),
        "summarize": summarize_more,
    }
    for name, value in changes.items():
        monkeypatch.setattr(kind, name, value)
    Path("suite.yaml").write_text("kind: boards")


@pytest.mark.parametrize("kept", ["format_1", "dataset_1"])
def test_a_column_that_old_rows_lack_reads_as_null(later_release, kept):
    boards = minesweep.load(DATA / kept, "boards")
    assert (len(boards), boards["on_top"].count(), boards["three_bv"].count()) == (5, 0, 5)
    assert minesweep.load(DATA / kept, "board_counts")["mean_on_top"].isna().all()


def test_a_top_up_never_passes_a_part_of_the_trials_for_all(later_release, run, cli):
    shutil.copytree(DATA / "format_1", "out")
    topped_up, fresh = run(*SUITE, "trials=10"), run(*SUITE, "trials=10", "out=fresh")
    rows = minesweep.load(fresh, "boards")["on_top"]
    assert minesweep.load(fresh, "board_counts")["mean_on_top"].item() == rows.mean() > 0
    assert minesweep.load(topped_up, "board_counts")["mean_on_top"].isna().all()
    assert minesweep.load(topped_up, "boards")["on_top"].fillna(-1).tolist() == [-1] * 5 + rows[5:].tolist()
    assert cli("verify", topped_up, "--sample", "all")[0] == 0


def test_an_unknown_count_stays_unknown_in_any_order():
    old, new = {"a": 1}, {"a": 2, "b": 5}
    for first, second, third in ((old, new, new), (new, old, new), (new, new, old)):
        assert add_tallies(add_tallies(first, second), third) == {"a": 5, "b": None}


@pytest.mark.parametrize("kept", ["format_1", "dataset_1"])
def test_what_the_first_release_stored_verifies(cli, kept):
    status, out, _ = cli("verify", shutil.copytree(DATA / kept, "copy"), "--sample", "all")
    assert (status, "not replayed" in out) == (0, False), out


def test_the_first_releases_dataset_loads_as_its_run_does():
    for table in (DATA / "dataset_1" / "data").iterdir():
        published, computed = (minesweep.load(DATA / kept, table.name) for kept in ("dataset_1", "format_1"))
        if table.name == "comparisons":  # that release also compared safest with itself under another logic
            published = published.merge(computed[["point_a", "point_b"]])
        assert_frame_equal(published, computed)
