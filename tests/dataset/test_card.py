"""What the card lets a stranger do."""

import re
import shlex
import shutil
from pathlib import Path

import yaml
from pandas.testing import assert_frame_equal

import minesweep
from stand_in_hub import REPO

ROOT = Path(__file__).parents[2]
SOLVER = """
class Nth:
    def __init__(self, places, label):
        self.place = places["order"][0]

    def choose(self, position):
        hidden = (position.view.ravel() == -1).nonzero()[0]
        return divmod(int(hidden[self.place]), position.view.shape[1])
"""


def test_its_commands_rebuild_a_solver_from_a_file_that_has_since_changed(succeeds, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("nth_bot.py").write_text(SOLVER)
    Path("mine/solver").mkdir(parents=True)
    sweep = ("experiment=games", "board=4x4/2", "trials=12", "workers=0", "out=run")
    for place in (0, -1):
        keys = {"_target_": "nth_bot.Nth", "places": {"order": [place, 1.0]}, "label": "010"}
        Path("mine/solver/nth.yaml").write_text(yaml.safe_dump(keys))
        succeeds("run", "--config-dir", "mine", "solver=nth", *sweep)
    succeeds("run", *sweep)
    succeeds("publish", "run", "--to", "dataset", "--share", "label", "--share", "places")
    shutil.rmtree("mine")

    monkeypatch.chdir("dataset")
    commands = re.findall(r"(?m)^    minesweep (run .*)", Path("README.md").read_text("utf-8"))
    assert len(commands) == 3
    for command in commands:
        succeeds(*shlex.split(command), "workers=0", "out=../again")
    assert_frame_equal(minesweep.load("../again", "game_results"), minesweep.load(".", "game_results"))


def test_it_credits_only_the_sources_that_it_quotes(succeeds, tmp_path):
    def card(name, *settings):
        run = minesweep.run(*settings, "workers=0", f"out={tmp_path / name}")
        succeeds("publish", run.path, "--to", tmp_path / "dataset", "--replace")
        text = (tmp_path / "dataset/README.md").read_text("utf-8").partition("## Licence")[2]
        return [work for work in ("Paper 950", "Paper 924", "LK Forge") if work in text]

    assert card("none", "experiment=games", "board=4x4/2", "trials=5") == []
    assert card("one", "experiment=first_click", "board=beginner", "trials=5") == ["Paper 950"]


def test_it_says_how_to_cite_it_and_get_the_software(hub, publish):
    assert publish()[0] == 0
    card = hub.repositories[REPO].files["README.md"].decode()
    assert f"Get minesweep {minesweep.__version__}" in card
    entry = dict(re.findall(r"  (\w+) = \{(.*)\},", card.partition("@misc{lab_mines,")[2]))
    assert (entry["author"], entry["url"]) == ("{lab}", f"https://huggingface.co/datasets/{REPO}")
    assert re.fullmatch(r"20\d\d", entry["year"])


def test_the_citation_file_has_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == minesweep.__version__
