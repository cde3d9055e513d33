"""What a dataset holds for models: ids, baselines and the harness's task."""

import pkgutil
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import minesweep
from minesweep.boards.questions import PROMPT_VERSION
from minesweep.cli.main import main
from minesweep.scoring.baselines import density, score_baselines, single_clue

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    with pytest.MonkeyPatch.context() as patch:  # figures would take most of the time
        for module in ("dataset.seal", "runs.report"):
            patch.setattr(f"minesweep.{module}.plots", lambda results: [])
        minesweep.run(experiment="positions", board="6x6/7", trials=150, workers=0, out=folder / "run")
        assert main(["publish", str(folder / "run"), "--to", str(folder / "dataset")]) == 0
    return folder / "dataset"


def test_positions_of_the_first_release_get_the_ids_that_new_ones_have(tmp_path, no_report):
    old = minesweep.load(DATA / "dataset_1", "positions")
    assert old["position_id"].str.fullmatch("p[0-9a-f]{16}").all()
    assert old["position_id"].is_unique
    from_run = minesweep.load(shutil.copytree(DATA / "format_1", tmp_path / "run"), "positions")
    assert from_run["position_id"].tolist() == old["position_id"].tolist()
    row = old.iloc[3]
    wanted = [("position_id", "==", row["position_id"])]
    assert (
        minesweep.load(DATA / "dataset_1", "positions", columns=["view"], filters=wanted)["view"].item()
        == row["view"]
    )

    sweep = {key: str(row[key]) for key in ("board", "convention", "click")}
    run = minesweep.run(
        experiment="positions", **sweep, trials=int(row["trial"]) + 1, workers=0, out=tmp_path / "new"
    )
    assert minesweep.load(run, "positions", filters=wanted)["view"].item() == row["view"]


def test_the_baselines_on_a_worked_position():
    view = np.array([[1, -1, 1, -1, -1, -1, -1]], np.int8)
    assert density(view, 2)[view < 0].tolist() == [2 / 5] * 5
    assert single_clue(view, 2)[view < 0].tolist() == [1, 0, 1 / 3, 1 / 3, 1 / 3]


def test_the_card_gives_the_baselines_of_the_test_split(export):
    test = pd.read_parquet(export / "data/positions/test.parquet")
    grids = [np.full(36, 7 / view.count("H")) for view in test["view"]]
    row = minesweep.score(test, test[["position_id"]].assign(probability=grids)).iloc[0]
    card = (export / "README.md").read_text()
    assert f"| density | all | {len(test)} | {100 * row.safest_rate:.1f} " in card
    assert f"| {row.mae:.4f} ± " in card
    scores = score_baselines([test[:7], test[7:]]).set_index(["baseline", "board", "logic_needed"])
    assert scores.loc[("single clue", "all", "single"), "safest_rate"] == 1


def test_the_harness_task_asks_our_prompt_and_takes_any_safe_cell(export, monkeypatch):
    task, test = export / "lm_eval", pd.read_parquet(export / "data/positions/test.parquet")
    with monkeypatch.context() as patch:  # the dataset's copy must not need minesweep
        patch.setitem(sys.modules, "minesweep.boards.questions", None)
        code = runpy.run_path(str(task / "minesweep/scoring/task.py"))
    asked = []
    for part in yaml.safe_load((task / "minesweep.yaml").read_text())["task"]:
        config = yaml.load((task / f"{part}.yaml").read_text(), yaml.BaseLoader)
        assert set(config["generation_kwargs"]) == {"until", "do_sample"}  # a token limit cuts the prompt
        load, ask, example, grade = (
            code[config[key].removeprefix("minesweep.scoring.task.")]
            for key in ("custom_dataset", "doc_to_text", "doc_to_target", "process_results")
        )
        for doc in load(**config["dataset_kwargs"], version=int(config["metadata"]["version"]))["test"]:
            (row,) = test[test["position_id"] == doc["position_id"]].itertuples()
            asked.append(row.position_id)
            assert (part, ask(doc)) == (f"minesweep_{row.logic_needed}", minesweep.prompt(row))
            right = [grade(doc, [f"r9c9? No, r{r}c{c}."])["acc"] for r, c in np.ndindex(6, 6)]
            assert right == (row.probability == 0).tolist()
            chance = sum(right) / row.view.count("H")
            assert grade(doc, [example(doc)]) == {"acc": 1, "chance": chance, "readable": 1}
            assert grade(doc, [f"<think>{example(doc)}"]) == {"acc": 0, "chance": chance, "readable": 0}
    assert sorted(asked) == sorted(test[test["logic_needed"] != "guess"]["position_id"])


def test_the_harness_task_works_where_every_file_is_a_link(export, tmp_path):
    """As in a hub download. The harness then imports the functions, and names the link to the YAML."""
    for number, name in enumerate(("lm_eval/minesweep_single.yaml", "data/positions/test.parquet")):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).symlink_to(shutil.copy(export / name, tmp_path / f"blob{number}"))
    link = tmp_path / "lm_eval/minesweep_single.yaml"
    load = pkgutil.resolve_name(yaml.load(link.read_text(), yaml.BaseLoader)["custom_dataset"])
    test = pd.read_parquet(export / "data/positions/test.parquet")
    found = load("single", PROMPT_VERSION, config_source=str(link))["test"]
    assert len(found) == (test["logic_needed"] == "single").sum()
    with pytest.raises(ValueError, match="prompt version 1"):
        load("single", 1, config_source=str(link))
