"""Players' replay files, written here with ms_toollib."""

import json
from pathlib import Path

import ms_toollib
import numpy as np
import pytest

import minesweep
from minesweep.play.replay_file import MOST_BYTES, read_replay
from minesweep.web import reviews
from minesweep_engine.game.record import Action, Record
from minesweep_engine.play.walk import walk
from replays import BUTTONS, LAYOUT, PLAYER, WON, WRONG_CHORD, write

pytestmark = pytest.mark.usefixtures("in_tmp")


def test_a_game_lost_by_a_chord_has_one_forced_guess(succeeds):
    out = succeeds("review", write("lost.EVF", WRONG_CHORD), "--json")
    (game,) = json.loads(out)
    assert [game[key] for key in ("rows", "cols", "mines", "won")] == [4, 4, 3, False]
    assert game["three_bv"] == minesweep.Game("\n".join(LAYOUT)).three_bv
    (guess,) = game["guesses"]
    assert (guess["move"], guess["cells"], guess["needed"], guess["hit"]) == (1, [[0, 1], [1, 0]], True, True)
    assert (guess["risk"], guess["mistake"]) == (pytest.approx(2 / 3), "riskier")
    assert guess["seconds"] == game["seconds"]
    frame = minesweep.review(Path("lost.EVF"))
    assert (list(frame), list(frame["cost"])) == (list(guess), [guess["cost"]])
    assert frame.attrs == {key: game[key] for key in frame.attrs} != {}
    assert PLAYER not in out


def test_flags_and_times_are_kept_and_the_page_gets_the_same_game():
    record = read_replay(Path(write("won.evf", WON))).record
    assert [(at.flag, *at.cells) for at in record.actions] == [(kind == "flag", (r, c)) for kind, r, c in WON]
    assert np.diff([action.seconds for action in record.actions]).min() >= 0
    page = reviews.read_file(reviews.ReplayFile(name="won.evf", data=Path("won.evf").read_bytes()))
    assert (
        page["moves"] | reviews.moves(reviews.PlayedBody.model_validate_json(json.dumps(page["played"])))
        == page["moves"]
    )
    (guess,) = page["moves"]["guesses"]
    assert (page["moves"]["won"], guess["action"], guess["move"], guess["needed"]) == (True, 2, 1, False)
    assert not any(record.layout[*cell] for cell in guess["proof"][-1]["safe"])
    assert page["moves"]["opened_by"][3] == [len(WON), 6, 2, len(WON)]


def test_flags_stop_a_flood_as_they_do_in_the_library():
    rng, layout = np.random.default_rng(0), ["......", "......", "*.....", "......", ".....*"]
    numbers = ms_toollib.cal_board_numbers([[-(cell == "*") for cell in row] for row in layout])
    safe = [(row, col) for row, col in np.ndindex(5, 6) if layout[row][col] == "."]
    for _ in range(20):
        board, actions, views = ms_toollib.MinesweeperBoard(numbers), [], []
        for turn, (row, col) in enumerate(rng.choice(safe, 60).tolist()):
            shown = board.game_board[row][col]  # 10 is hidden, and 11 a flag
            if shown >= 10 and board.game_board_state != 3:
                actions.append(Action([(row, col)], flag=shown == 11 or turn < 10))
                board.step_flow(
                    [(event, (row, col)) for event in BUTTONS["flag" if actions[-1].flag else "open"]]
                )
                views.append([[at if at < 9 else -1 for at in line] for line in board.game_board])
        assert [turn.after.tolist() for turn in walk(Record(np.less(numbers, 0), actions))] == views


def test_several_files_give_the_regret_by_mistake_and_a_bad_one_is_named(cli):
    Path("all").mkdir()
    costs = [
        minesweep.review(write(f"all/{name}.evf", at))["cost"][0]
        for name, at in (("a", WRONG_CHORD), ("c", WON))
    ]
    Path("all/b.avf").write_text("not a replay")
    status, out, err = cli("review", "all")
    assert (status, err.count("\n"), "replay all/b.avf" in err) == (2, 1, True)
    regrets = {
        line.split()[0]: float(line.split()[2])
        for line in out.split("Regret in these 2")[1].splitlines()[3:5]
    }
    assert sorted(regrets.values()) == pytest.approx(sorted(100 * cost / 2 for cost in costs), abs=0.051)
    assert out.count("To change:") == 2
    assert len(json.loads(cli("review", "all/a.evf", "all/b.avf", "all/c.evf", "--json")[1])) == 2


def test_a_cut_file_is_refused_wherever_it_is_cut():
    whole = Path(write("whole.evf", WON)).read_bytes()
    for size in range(0, len(whole) - 10, 17):
        Path("cut.evf").write_bytes(whole[:size])
        with pytest.raises(minesweep.InputError, match=r"replay cut\.evf: .*cut short"):
            minesweep.review("cut.evf")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("old.mvf", b"\x08\x08\x00\x0a" + bytes(200), "before 0.97"),
        ("game.rawvf", b"RawVF_Version: Rev5\n", "transcript"),
        ("board.txt", b"H1\n11\n", "Viennasweeper"),
        ("huge.rmv", bytes(MOST_BYTES + 1), "limit of 4 MB"),
        ("absent.avf", None, "No such file"),
        ("variant.evf", 5, "needs no guess"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_reviewed_is_refused_by_name(cli, name, content, message):
    if isinstance(content, int):
        write(name, WON, mode=content)
    elif content:
        Path(name).write_bytes(content)
    status, out, err = cli("review", name)
    assert (status, out, f"replay {name}" in err, message in err) == (2, "", True, True), err
