"""Only what is listed leaves the machine."""

import json
import re
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import minesweep
from minesweep.model.point import Point
from minesweep.runs.public.rules import Rules
from minesweep.runs.store import Store
from runs import contents

pytestmark = pytest.mark.usefixtures("in_tmp")

SOLVER = """
import os

class Bot:
    def __init__(self, **params):
        self.home = params.get('home')
    def choose(self, position):
        if position.view[0, 0] == 2:
            raise TimeoutError(f"{os.environ['IN_AN_ERROR']} at carol@build-host-7 in {self.home}")
        return divmod(int((position.view == -1).argmax()), position.view.shape[1])
"""
FILE = """
_target_: bot.Bot
secret_key: first-secret
accessToken: second-secret
nested: {clientSecret: third-secret, depth: 3}
users: {carol: 1}
password: 86753091
url: http://127.0.0.1/v1?api_key=fourth-secret
home: ${oc.env:IN_A_PARAMETER}
style: bold
rate: 0.25
greedy: true
max_tokens: 512
"""
PRIVATE = ("-secret", "86753091", "carol", "build-host", "/dear/home", "from-the-shell")
RUN = (
    "run",
    "--config-dir",
    "conf",
    "experiment=games",
    "board=6x5/5",
    "solver=bot",
    "trials=30",
    "workers=0",
)


@pytest.fixture(autouse=True)
def desk(in_tmp, monkeypatch):
    Path("conf/solver").mkdir(parents=True)
    Path("conf/solver/bot.yaml").write_text(FILE)
    Path("bot.py").write_text(SOLVER)
    monkeypatch.setenv("IN_AN_ERROR", "from-the-shell")
    monkeypatch.setenv("IN_A_PARAMETER", "/dear/home")


def all_text(folder):
    """Parquet is compressed, so its values are read out."""
    return "".join(
        str(pq.read_table(folder / name).to_pylist())
        if name.endswith(".parquet")
        else content.decode("latin-1")
        for name, content in contents(folder).items()
    )


def test_secrets_errors_and_the_environment_stay_at_home(succeeds):
    succeeds(*RUN, "solver.bot.note=fifth-secret", "solver.bot.users.carol=2", "out=run")
    at_home = all_text(Path("run"))
    assert [word for word in PRIVATE if word not in at_home] == ["/dear/home"]
    succeeds("publish", "run", "--to", "dataset", *(f"--share={key}" for key in ("style", "home", "nested")))
    published = all_text(Path("dataset"))
    assert [word for word in (*PRIVATE, str(Path.cwd())) if word in published] == []
    params = json.loads(minesweep.load("dataset", "games")["solver_params"].item())
    shown = {key: params[key] for key in ("style", "rate", "greedy", "max_tokens")}
    assert shown == {"style": "bold", "rate": 0.25, "greedy": True, "max_tokens": 512}
    assert params["nested"]["depth"] == 3
    assert set(minesweep.load("dataset", "game_results")["error"].dropna()) == {"TimeoutError"}
    succeeds("verify", "dataset")


def test_points_that_differ_only_in_what_is_withheld_still_differ(succeeds):
    succeeds(*RUN, "solver.bot.style=bold,timid", "out=run")
    succeeds("publish", "run", "--to", "dataset")
    assert minesweep.load("dataset", "games")["solver_params"].nunique() == 2
    assert "timid" not in all_text(Path("dataset"))


def hashes_in(folder):
    return set(re.findall(r"[0-9a-f]{8,}", all_text(Path(folder))))


def test_no_published_hash_follows_from_a_withheld_value(succeeds):
    """A guesser can do all that we do but for the key. So two folders with the same values must share no hash
    that changes with those values."""
    shutil.copy(Path(__file__).parents[1] / "data/release_0_2_code/first_hidden.py", ".")
    for name, pin in (("a", 123456), ("guess", 123456), ("other", 654321)):
        solvers = f"solver=bot,'exec:python3 first_hidden.py --pin {pin}'"
        succeeds(*RUN, solvers, f"solver.bot.password={pin}", "trials=3", f"out={name}")
        succeeds("publish", name, "--to", f"{name}-dataset")
    telling = (hashes_in("a") & hashes_in("guess")) - hashes_in("other")
    assert telling >= {*Store("a").points, Store("a").runs[0].config_sha256}
    assert hashes_in("a-dataset") & telling == set()
    assert (hashes_in("a-dataset") & hashes_in("guess-dataset")) - hashes_in("other-dataset") == set()
    assert Path("a/secret.key").read_text().strip() not in all_text(Path("a-dataset"))


def test_a_folder_and_those_merged_from_it_top_up_one_entry(succeeds):
    succeeds(*RUN, "trials=5", "out=run")
    succeeds("review", "run", "--games", 2, "--rollouts", 4, "workers=0")
    succeeds("publish", "run", "--to", "dataset")
    (published,) = minesweep.load("dataset", "games")["point_id"]
    assert set(minesweep.load("dataset", "regret")["point_id"]) == {published}
    succeeds(*RUN, "solver.bot.style=timid", "trials=1", "out=both")  # so that it has a key of its own
    succeeds("merge", "dataset", "run", "--to", "both")
    assert len(Store("both").points) == 3
    for trials, out, options in [(7, "run", []), (9, "both", ["solver.bot.style=bold", "--share=style"])]:
        succeeds(*RUN, f"trials={trials}", f"out={out}")
        succeeds("publish", out, *options, "--to", "dataset")
        games = minesweep.load("dataset", "games")
        assert games[["point_id", "trials"]].to_numpy().tolist() == [[published, trials]]
    assert "timid" not in all_text(Path("dataset"))
    succeeds("verify", "dataset")


def test_a_value_from_the_environment_keeps_its_released_id_and_reaches_the_solver(succeeds, monkeypatch):
    monkeypatch.setenv("IN_A_PARAMETER", "open-sesame")
    succeeds(*RUN, "out=run")
    succeeds(*RUN, "solver.bot.home=open-sesame", "out=typed")
    (row,) = minesweep.load("run", "games").itertuples()
    assert [row.point_id] == list(Store("typed").points)
    assert re.fullmatch(r"<env IN_A_PARAMETER \w{8}>", json.loads(row.solver_params)["home"])
    assert minesweep.load("run", "game_results")["error"].str.contains("in <env IN_A_PARAMETER").any()
    assert "sesame" not in all_text(Path("run"))
    succeeds(*RUN, "trials=31", "out=run")
    monkeypatch.setenv("IN_A_PARAMETER", "/elsewhere")
    succeeds(*RUN, "trials=2", "out=run")
    games = minesweep.load("run", "games")
    assert (sorted(games["trials"]), games["solver_params"].nunique()) == ([2, 31], 2)
    succeeds("verify", "run")


def test_a_report_and_its_figures_withhold_what_a_dataset_does(succeeds, quick):
    succeeds(*RUN, "solver.bot.style=bold,timid", "solver.bot.password=86753091,86753092", "out=run")
    quick.undo()
    succeeds("report", "run", "--share", "style")
    shown = Path("run/report.html").read_text("utf-8") + all_text(Path("run/figures"))
    assert "style=timid" in shown
    assert [word for word in (*PRIVATE, *Store("run").points) if word in shown] == []
    labels = minesweep.figure("run", "comparisons").findobj(lambda artist: hasattr(artist, "get_text"))
    text = " ".join(label.get_text() for label in labels)
    assert "withheld" in text
    assert "timid" not in text


@pytest.mark.parametrize("model", ["org/model-7b", "/home/carol/model.gguf", "~/model.gguf"])
def test_a_chat_models_name_is_published_unless_it_is_a_path(model):
    columns = {"solver": "chat", "solver_version": "2", "solver_params": json.dumps({"model": model})}
    shown = Rules((), ()).columns(Point("games", columns), "key")["solver_params"]
    assert (model in shown) == model.startswith("org")


def test_a_stored_parameter_is_not_evaluated_on_rebuilding(succeeds):
    Path("conf/solver/bot.yaml").write_text("_target_: bot.Bot\nstyle: \\${oc.env:IN_A_PARAMETER}\n")
    succeeds(*RUN, "out=run")
    succeeds("publish", "run", "--to", "dataset", "--share", "style")
    succeeds("run", "--config-dir", "dataset/conf", "experiment=rebuild", "workers=0", "out=again")
    assert minesweep.load("again", "games")["solver_params"].item() == '{"style": "${oc.env:IN_A_PARAMETER}"}'


def test_datasets_gives_the_new_rows_after_a_new_publish(succeeds, hub, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    for trials in (10, 20):
        succeeds("run", "experiment=games", "board=6x5/5", f"trials={trials}", "workers=0", "out=run")
        succeeds("publish", "run", "--to", "dataset")
        assert len(datasets.load_dataset("dataset", "game_results", cache_dir="cache")["train"]) == trials
