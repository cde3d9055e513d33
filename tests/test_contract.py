"""What every kind must do. A new kind adds a small sweep to `SWEEPS`."""

import re
from pathlib import Path

import pytest
import yaml
from pandas.testing import assert_frame_equal

import minesweep
from minesweep.kinds import KINDS
from runs import assert_same_results

# For each kind: its settings, and what a top-up changes.
SWEEPS = {
    "games": ({"board": "5x4/3", "logic": ["single", "exact"], "trials": 13}, "trials=30"),
    "first_click": ({"board": "5x4/3", "click": ["corner", "centre"], "trials": 13}, "trials=30"),
    "measure": ({"measure": "mine:shape", "board": "5x4/3", "trials": 13}, "trials=30"),
    "fifty_fifty": ({"unknown": 6, "mines": 2}, "mines=2,3"),
    "pattern": ({"pattern": "HHH/H1H", "unknown": 6, "mines": [0, 2]}, "mines=0,2,3"),
    "optimal": ({"board": "4x3", "mines": 2, "click": "all"}, "mines=2,3"),
    "boards": ({"board": "5x4/3", "trials": 13}, "trials=30"),
    "no_guess": ({"board": "6x5/5", "method": ["uniform", "repair"], "trials": 13}, "trials=30"),
    "positions": ({"board": "6x5/5", "trials": 13}, "trials=30"),
}


@pytest.fixture(
    params=[name for name in KINDS if name != "review"]
)  # which has a command, and tests, of its own
def kind(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings, _ = SWEEPS[request.param]
    Path("mine.py").write_text("def shape(game): return {'third': game.three_bv / 3, 'won': game.won}")
    Path("sweep.yaml").write_text(yaml.safe_dump({"kind": request.param, **settings}))
    return KINDS[request.param]


def test_a_kind_goes_from_dry_run_to_a_verified_dataset(kind, succeeds, no_report, monkeypatch):
    run, top_up = ("run", "experiment=sweep.yaml", "workers=0"), SWEEPS[kind.name][1]
    assert succeeds(*run, "out=run", "--dry-run").startswith(kind.name)
    assert not Path("run").exists()
    assert kind.summaries[0].name in succeeds(*run, "out=run")
    assert succeeds(*run, "out=run", "--dry-run").endswith(" 0 to compute.\n")
    assert not succeeds(*run, "out=run", top_up, "--dry-run").endswith(" 0 to compute.\n")
    succeeds(*run, "out=run", top_up)
    succeeds(*run, "out=at_once", top_up)
    assert_same_results("run", "at_once")

    # The kind's figures are laid out once here. Rendering them is slow, and the report's tests do that.
    monkeypatch.setattr("minesweep.present.results.Plot.render", lambda plot, file_type: b"")
    monkeypatch.setattr("minesweep.dataset.seal.plots", lambda results: [])
    succeeds("report", "run")
    assert f'<section id="{kind.summaries[0].name}">' in Path("run/report.html").read_text("utf-8")
    succeeds("publish", "run", "--to", "dataset")
    card = Path("dataset/README.md").read_text("utf-8")
    for table in (*kind.summaries, *filter(None, [kind.trial_table])):
        loaded = minesweep.load("dataset", table.name)
        assert list(loaded) == table.schema.names
        assert not loaded.duplicated(table.keys).any()
        assert_frame_equal(loaded, minesweep.load("run", table.name))
        assert [name for name in loaded if f"`{name}`" not in card] == []
    if kind.trial_table:
        assert_frame_equal(*(minesweep.load(out, kind.trial_table.name) for out in ("run", "at_once")))
    for source in ("run", "dataset"):
        checked = "rows added up" if "measure" in kind.axes else f"of {kind.name} (replayed|recounted)"
        assert re.search(checked, succeeds("verify", source, "--sample", "all"))


@pytest.mark.usefixtures("no_report", "no_figures")
def test_a_kinds_dataset_merges_back_into_a_run_that_tops_up(kind, succeeds, monkeypatch):
    monkeypatch.setattr("minesweep.dataset.draft.open_every_config", lambda exported, index: None)
    run, top_up = ("run", "experiment=sweep.yaml", "workers=0"), SWEEPS[kind.name][1]

    def assert_as_one_run(out):
        for table in minesweep.run(*run[1:], "out=at_once", top_up).tables.keys() | per_trial:
            frames = (minesweep.load(source, table) for source in (out, "at_once"))
            assert_frame_equal(
                *(each.drop(columns="cpu_seconds", errors="ignore") for each in frames), check_exact=True
            )
        succeeds("verify", out, "--sample", "all")

    per_trial = {kind.trial_table.name} if kind.trial_table else set()
    succeeds(*run, "out=run")
    succeeds("publish", "run", "--to", "dataset")
    succeeds("merge", "dataset", "--to", "back")
    assert_same_results("back", "run")
    assert succeeds(*run, "out=back", "--dry-run").endswith(" 0 to compute.\n")
    succeeds(*run, "out=back", top_up)
    assert_as_one_run("back")

    # The two overlap, and their shards end at different trials.
    succeeds("publish", "at_once", "--to", "dataset", "--extend")
    assert_as_one_run("dataset")
    assert "up to date" in succeeds("publish", "at_once", "--to", "dataset", "--extend")
