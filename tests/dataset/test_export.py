import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from markdown_it import MarkdownIt
from pandas.testing import assert_frame_equal

import minesweep
from minesweep.dataset import contents, loading, seal
from minesweep.present import markdown
from minesweep.runs.store import Store, lock
from minesweep.runs.store.index import FORMAT
from runs import as_text


def files_of(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.mark.parametrize(
    "text", ["a|b", "<img src=x>", "[a](b) ![c](d)", "`x` *y* _z_ ~~w~~", "&lt; \\", "a\n# b", "my_bot:Bot"]
)
def test_users_text_stays_text_in_markdown(text):
    table = f"| name |\n| --- |\n| {markdown.escape(text)} |"
    _, cell = (token for token in MarkdownIt("js-default", {"html": True}).parse(table) if token.children)
    assert [(part.type, part.content) for part in cell.children] == [("text", text.replace("\n", " "))]


def test_the_same_run_gives_the_same_bytes_figures_included(succeeds, small, tmp_path, quick):
    quick.undo()
    assert "figures/losses.svg" in succeeds("publish", small, "--to", tmp_path)
    assert succeeds("publish", small, "--to", tmp_path) == "The folder is up to date.\n"


def test_the_config_of_a_users_own_experiment_rebuilds_it(cli, tmp_path):
    own = tmp_path / "conf" / "experiment" / "mine.yaml"
    own.parent.mkdir(parents=True)
    own.write_text("# @package _global_\nparts:\n  wins: {kind: games, board: 5x4/3, seed: 7, trials: 30}\n")
    minesweep.run("--config-dir", f"{tmp_path}/conf", "experiment=mine", "workers=0", f"out={tmp_path}/a")
    cli("publish", tmp_path / "a", "--to", tmp_path / "dataset")
    assert "--config-dir conf experiment=rebuild" in (tmp_path / "dataset/README.md").read_text("utf-8")
    rebuild = ("--config-dir", f"{tmp_path}/dataset/conf", "experiment=rebuild")
    again = minesweep.run(*rebuild, "workers=0", f"out={tmp_path}/b")
    assert_frame_equal(minesweep.load(again, "game_results"), minesweep.load(tmp_path / "a", "game_results"))


def test_the_bytes_do_not_depend_on_how_rows_arrive(benchmark, tmp_path):
    folder = Store(benchmark)
    for size in (7, 1000):
        seal._write_table(
            tmp_path / str(size), "positions", contents.trial_rows(folder, "positions", size), 25
        )
    assert files_of(tmp_path / "7") == files_of(tmp_path / "1000")
    assert pq.ParquetFile(tmp_path / "7/data/positions/train.parquet").num_row_groups > 1


def test_load_gives_the_stored_rows(benchmark):
    stored = pd.read_parquet(benchmark / "trials" / "games").sort_values(
        ["point_id", "trial"], ignore_index=True
    )
    loaded = minesweep.load(benchmark, "game_results")
    assert_frame_equal(as_text(loaded), stored)
    assert loaded["solver"].cat.categories.tolist() == sorted(set(stored["solver"]))
    assert len(loaded.select_dtypes("category").columns) == 10
    loaded.loc[0, ["trial", "rows", "luck"]] = 7  # which fails on memory that Arrow has only lent
    assert_frame_equal(
        minesweep.load(benchmark, "games"), pd.read_parquet(benchmark / "summary/games.parquet")
    )


def test_a_column_that_is_asked_for_twice_comes_once(exported):
    assert list(minesweep.load(exported, "game_results", columns=["trial", "won", "trial"])) == [
        "trial",
        "won",
    ]


def test_columns_that_look_constant_in_a_row_group_load_as_they_are(tmp_path):
    columns = {
        "same": [1, 1, 1, 2, 2, 2],
        "gaps": [1, None, 1, None, None, None],
        "nan": [0.5, float("nan"), 0.5, 0.5, 0.5, 0.5],
        "long": ["a" * 5000, "a" * 5000 + "b", "a" * 5000, "c", "c", "c"],
        "lists": [None, [], [None], None, None, None],
        "flag": [True, True, True, False, True, False],
    }
    pq.write_table(pa.table(columns), file := tmp_path / "rows.parquet", row_group_size=3)
    for filters in (None, [("same", "==", 2)], [("flag", "==", True)]):
        loaded = pa.concat_tables(loading._from_files([file], "a_later_table", None, filters))
        assert str(loaded.to_pylist()) == str(pq.read_table(file, filters=filters).to_pylist())


def test_a_folder_loses_only_our_stale_files(cli, exported, copy, small, tmp_path):
    target = copy(exported)
    theirs = {"lm_eval/minesweep.yaml": b"retouched", "data/boards/notes.txt": b"mine"}
    assert (target / "lm_eval/minesweep.yaml").exists()
    for path, content in theirs.items():
        (target / path).write_bytes(content)
    before = files_of(target)
    assert (
        "remove  data/boards/train.parquet"
        in cli("publish", small, "--to", target, "--dry-run", "--replace")[1]
    )
    assert files_of(target) == before
    cli("publish", small, "--to", target, "--replace")
    cli("publish", small, "--to", tmp_path / "fresh")
    assert files_of(target) == files_of(tmp_path / "fresh") | theirs
    assert cli("publish", small, "--to", target)[1] == "The folder is up to date.\n"


def test_a_folder_with_a_readme_of_its_own_is_refused(cli, small, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert cli("publish", small, "--to", tmp_path)[0] == 2
    assert files_of(tmp_path) == {"README.md": b"mine"}


def test_an_index_cannot_reach_outside_its_folder(cli, small, tmp_path):
    cli("publish", small, "--to", tmp_path / "dataset")
    index = tmp_path / "dataset" / "minesweep.json"
    stored = json.loads(index.read_text())
    index.write_text(json.dumps(stored | {"checksums": stored["checksums"] | {"../precious": "0"}}))
    with pytest.raises(minesweep.InputError, match="damaged"):
        minesweep.load(tmp_path / "dataset", "games")
    index.write_text(json.dumps(stored | {"format": FORMAT + 1}))
    with pytest.raises(minesweep.InputError, match="Upgrade"):
        minesweep.load(tmp_path / "dataset", "games")


def test_an_unfinished_damaged_or_busy_run_is_not_published(cli, small, copy, tmp_path):
    run = copy(small)

    def refusal():
        status, _, err = cli("publish", run, "--to", tmp_path / "dataset")
        assert not (tmp_path / "dataset").exists()
        return status, err

    with lock(run):
        assert refusal()[0] == 1
    next((run / "trials" / "games").iterdir()).write_bytes(b"")
    assert "fails its checksum" in refusal()[1]
    with pytest.raises(minesweep.MinesweepError, match="fails its checksum"):
        minesweep.load(run, "game_results")
    manifest = json.loads((run / "manifest.json").read_text())
    (run / "manifest.json").write_text(json.dumps(manifest | {"packs": []}))
    status, err = refusal()
    assert status == 2
    assert "unfinished" in err


def test_load_says_what_there_is(cli, small, tmp_path):
    cli("publish", small, "--to", tmp_path / "dataset")
    for source in (small, tmp_path / "dataset"):
        with pytest.raises(
            minesweep.InputError, match=r"Did you mean games\? Choose from: game_results, games"
        ):
            minesweep.load(source, "game")
    for source in (tmp_path, tmp_path / "missing", "hf://lab/mines"):
        with pytest.raises(minesweep.InputError, match="Name a run folder"):
            minesweep.load(source, "games")
