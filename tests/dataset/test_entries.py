"""An open benchmark: entries are checked from their clicks, ranked, and offered in pull requests."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import minesweep
from minesweep.base.files import checksum
from stand_in_hub import REPO, STRANGERS, TOKEN, RefusalError

pytestmark = pytest.mark.usefixtures("in_tmp")

ADDRESS = f"hf://datasets/{REPO}"
SWEEP = ("run", "experiment=games", "board=6x5/6", "trials=300", "workers=0")
SOLVERS = """
import numpy as np

class Lowest:
    guesses_only = True
    def __init__(self, noise=0.0):
        self.noise = noise
    def choose(self, position):
        risk = position.probabilities() + self.noise * position.rng.random(position.view.shape)
        return np.unravel_index(np.nanargmin(risk), risk.shape)

class Cheat:
    guesses_only = True
    def choose(self, position):
        layouts = np.load("layouts.npy")
        opened = position.view >= 0
        clues = sum(np.roll(np.pad(layouts, ((0, 0), (1, 1), (1, 1))), (r, c), (1, 2)).astype(int)
                    for r in (-1, 0, 1) for c in (-1, 0, 1))[:, 1:-1, 1:-1]
        fit = ((clues == position.view) & ~layouts)[:, opened].all(1)
        return np.unravel_index(np.where(opened, 9, layouts[fit].mean(0)).argmin(), opened.shape)
"""


@pytest.fixture(autouse=True)
def solvers(in_tmp):
    Path("entries.py").write_text(SOLVERS)


def test_a_solver_that_deals_the_public_seed_again_fails(cli, succeeds):
    np.save("layouts.npy", [minesweep.deal("6x5/6", trial=trial).layout for trial in range(300)])
    succeeds(*SWEEP, "solver=entries:Cheat,entries:Lowest", "out=run")
    Path("entries.py").unlink()
    status, out, _ = cli("verify", "run")
    (failure,) = (line for line in out.splitlines() if line.startswith("FAILED"))
    assert status == 1
    assert "entries:Cheat" in failure
    assert "turned out too well" in failure
    assert "600  games made again from their clicks" in out


@pytest.mark.parametrize(
    ("column", "new"),
    [
        ("three_bv", lambda old: old + 1),
        ("luck", lambda old: old + 0.01),
        ("last_risk", lambda old: old / 2),
        ("first_opened", lambda old: old + 1),
        ("clicks", lambda old: old[:-1]),
        ("clicks", lambda old: [0, *old]),
    ],
)
def test_every_column_of_a_users_game_is_checked(cli, succeeds, column, new):
    succeeds(*SWEEP, "solver=entries:Lowest", "trials=30", "out=run")
    succeeds("publish", "run", "--to", "dataset")
    file, index = Path("dataset/data/game_results/train.parquet"), Path("dataset/minesweep.json")
    table, before = pq.read_table(file), checksum(file)
    rows = table.to_pylist()
    row = next(row for row in rows if row["guesses"])
    row[column] = new(row[column])
    pq.write_table(pa.Table.from_pylist(rows, table.schema), file)
    index.write_text(index.read_text().replace(before, checksum(file)))
    status, out, _ = cli("verify", "dataset", "--sample", 0)
    assert (status, f"trial {row['trial']}: " in out) == (1, True)


def test_the_leaderboard_ranks_shows_ties_and_leads_the_card(succeeds):
    succeeds(*SWEEP, "solver=safest,entries:Lowest", "solver.entries:Lowest.noise=0", "out=run")
    again = succeeds(*SWEEP, "solver=entries:Lowest", "solver.entries:Lowest.noise=9", "out=run")
    assert "of 3:  3. entries:Lowest noise=9\n" in again  # though its namesake is not among the rows shown
    succeeds(
        *SWEEP, "solver=entries:Lowest", "solver.entries:Lowest.noise=1e-9", "keep_rows=false", "out=run"
    )
    board = minesweep.load("run", "leaderboard")
    assert board["checked"].tolist()[2:] == ["clicks", "no"]
    assert set(board["checked"][:2]) == {"replayed", "clicks"}
    assert board["rank"].fillna(0).tolist() == [1, 1, 3, 0]
    assert board["tied"].tolist() == [True, True, False, False]
    assert json.loads(board["solver_params"][2]) == {"noise": 9}
    assert board["behind"][2] == pytest.approx(board["adjusted_win_rate"][0] - board["adjusted_win_rate"][2])
    assert board["behind_low"][2] > 0
    succeeds("publish", "run", "--to", "dataset")
    assert (
        Path("dataset/README.md")
        .read_text("utf-8")
        .partition("## Results\n\n")[2]
        .startswith("### Leaderboard")
    )


def test_two_strangers_enter_and_the_second_must_build_on_the_first(hub, cli, succeeds, monkeypatch):
    succeeds(*SWEEP, "out=owner")
    succeeds("publish", "owner", "--repo", REPO, "--title", "Mines", "--author", "The Lab")
    repository = hub.repositories[REPO]
    first_head = repository.head
    for noise, (token, name) in enumerate(STRANGERS.items()):
        monkeypatch.setenv("HF_TOKEN", token)
        succeeds(*SWEEP, "solver=entries:Lowest", f"solver.entries:Lowest.noise={noise}", f"out={name}")
        assert cli("publish", name, "--repo", REPO, "--extend")[0] != 0
        for _ in range(2):  # a repeat opens no second one
            assert f"refs/pr/{noise + 1}" in succeeds("publish", name, "--repo", REPO, "--pr")
    assert (repository.head, len(repository.proposals)) == (first_head, 2)

    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert "300  games made again" in succeeds("verify", ADDRESS, "--revision", "refs/pr/1")
    repository.merge(1)
    with pytest.raises(RefusalError):
        repository.merge(2)
    status, out, _ = cli("verify", ADDRESS, "--revision", "refs/pr/2")
    assert (status, "lacks results of the main branch" in out) == (1, True)

    monkeypatch.setenv("HF_TOKEN", token)
    assert "refs/pr/3" in succeeds("publish", name, "--repo", REPO, "--pr")
    succeeds("verify", ADDRESS, "--revision", "refs/pr/3")
    repository.merge(3)
    assert minesweep.load(ADDRESS, "leaderboard")["rank"].notna().sum() == 3
    assert b"By The Lab." in repository.files["README.md"]


def test_the_owners_text_title_and_authors_outlast_a_publish_and_pass_verify(cli, succeeds):
    succeeds(*SWEEP, "trials=20", "out=run")
    succeeds("publish", "run", "--to", "dataset", "--title", "50% <b>", "--author", "A_1", "--author", "B")
    card = Path("dataset/README.md")
    card.write_text(
        card.read_text("utf-8").replace("<!-- yours -->\n", "<!-- yours -->\nOur **own** words.\n"), "utf-8"
    )
    succeeds("verify", "dataset")
    succeeds(*SWEEP, "trials=30", "out=run")
    succeeds("publish", "run", "--to", "dataset")
    text = card.read_text("utf-8")
    for kept in ("Our **own** words.", "author = {A\\_1 and B}", "title = {50\\% ", "task_categories:"):
        assert kept in text
    card.write_text(text.replace("## Limits", "## No limits"), "utf-8")
    assert cli("verify", "dataset")[0] == 1
    status, _, err = cli("publish", "run", "--to", "dataset")
    assert (status, "was edited" in err) == (2, True)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.rstrip().encode("windows-1252"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: (
            (text.replace("## Limits", "\n## Limits  ") + "\n").replace("\n", "\r\n").encode("utf-16")
        ),
    ],
)
def test_a_card_keeps_its_owners_text_however_an_editor_saves_it(saved, succeeds):
    succeeds(*SWEEP, "trials=20", "out=run")
    succeeds("publish", "run", "--to", "dataset")
    card, own = Path("dataset/README.md"), "<!-- yours -->\nA café,  \nand its regulars.\n"
    card.write_bytes(saved(card.read_text("utf-8").replace("<!-- yours -->\n", own)))
    succeeds("verify", "dataset")
    succeeds("publish", "run", "--to", "dataset")
    assert own in card.read_text("utf-8")
