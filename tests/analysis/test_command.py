import doctest
import io
import json
import os
import re
import subprocess
import sys
from decimal import Decimal
from math import comb
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from minesweep import analyze
from minesweep.analysis import analyzer
from minesweep.analysis.answer import Answer
from minesweep.analysis.drawing import draw_board
from minesweep.analysis.faces import MINE_COLOUR, SAFE_COLOUR
from minesweep.boards.reading.formats import FORMATS
from minesweep.cli.main import main
from minesweep_engine.play.choice import Reason

DATA = Path(__file__).parents[1] / "data"
SAMPLE = DATA / "formats/jsminesweeper.mine"


def records(name):
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


@pytest.fixture
def command(capsys, monkeypatch):
    def run(*args, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status = main(["analyze", *map(str, args)])
        return status, *capsys.readouterr()

    return run


def assert_answer(printed, expected):
    answer = json.loads(printed)
    for key in ("mines", "view", "layouts", "safe", "certain_mines"):
        assert answer[key] == expected[key], key
    ours, theirs = (np.array(side["probability"], float) for side in (answer, expected))
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)
    assert (answer["rows"], answer["cols"], answer["exact"]) == (*theirs.shape, True)
    assert answer["method"] == ("deduction" if expected["safe"] else "probability")
    assert answer["best"] in expected["safe"] or 0 < theirs[tuple(answer["best"])] < 1 > len(expected["safe"])
    proven = [cell for proof in answer["proofs"] for cell in proof["safe"] + proof["certain_mines"]]
    assert sorted(proven) == sorted(expected["safe"] + expected["certain_mines"])


@pytest.mark.parametrize("path", sorted((DATA / "formats").glob("[!.]*")), ids=lambda path: path.name)
def test_every_reference_format(command, path):
    states_its_count = path.suffix in (".mine", ".board") or path.stem in ("forum-post", "minus-one-hidden")
    status, out, _ = command(path, "--json", *([] if states_its_count else ["--mines", 11]))
    assert status == 0
    assert_answer(out, json.loads((DATA / "formats.expected.json").read_text()))


@pytest.mark.parametrize("position", records("positions.jsonl"), ids=lambda position: position["name"])
def test_every_reference_position(command, position):
    status, out, _ = command("-", "--json", "--mines", position["mines"], stdin="\n".join(position["view"]))
    assert status == 0
    assert_answer(out, position)


REPORTS = json.loads((DATA / "reports/expected.json").read_text())
REFUSALS = {
    "bang_frame.txt": "--hidden=blank.*frame",
    "late_question_marks.txt": "--hidden",
    "scaled_tensor.json": "one grid of whole numbers",
    "replay.evf": r"replay \(\.evf",
    "replay.rawvf": "a replay",
    "separator-row.csv": "line 3 is an empty row",
}


@pytest.mark.parametrize("name", REPORTS)
def test_every_input_that_was_once_misread_or_refused(command, name):
    expected = dict(REPORTS[name])
    arguments, may_refuse = expected.pop("arguments"), expected.pop("may_refuse_with", None)
    expected.pop("why", None)
    noted = expected.pop("notes_name", "")
    status, out, err = command(DATA / "reports" / name, "--json", *arguments)
    if name in REFUSALS:
        assert (status, bool(may_refuse)) == (2, True)
        assert re.search(REFUSALS[name], err)
    else:
        assert expected.items() <= json.loads(out).items()
        assert noted in " ".join(json.loads(out)["notes"])


def test_the_help_names_every_format(command, capsys):
    with pytest.raises(SystemExit):
        command("--help")
    assert set(FORMATS) <= set(re.findall(r"\w+", capsys.readouterr().out))


def test_small_endgames_get_an_optimal_move_and_their_exact_chance():
    for endgame in records("endgames.jsonl"):
        analysis = analyze(endgame)
        assert list(analysis.best) in endgame["best"]
        assert analysis.win_probability == pytest.approx(endgame["wins"] / endgame["layouts"])
        assert f"perfect play: {analysis.win_probability:.2%}" in str(analysis)


def test_the_chance_of_winning_is_given_beside_a_safe_cell():
    analysis = analyze("HH\n11\n00\nHH", 1)
    assert (analysis.method, analysis.win_probability) == ("deduction", 0.5)


def test_every_reason_for_a_move_has_its_words(monkeypatch):
    analysis = analyze("HH\n11", 1)
    reports = set()
    for reason in Reason:
        monkeypatch.setattr(Answer, "best_reason", reason.value)
        reports.add(str(analysis))
    assert len(reports) == len(Reason)


def test_a_won_game_has_no_move():
    answer = analyze("1H\n11", 1).to_dict()
    assert (answer["method"], answer["best"], answer["guess_forced"]) == ("none", None, False)


def test_the_largest_board_counts_its_layouts_in_full():
    analysis = analyze(np.full((255, 255), -1), 13_000)
    assert Decimal(analysis.to_dict()["layouts"]) == comb(255 * 255, 13_000)
    assert "255x255/13000" in repr(analysis)


def test_flags_are_opinions(command):
    text = SAMPLE.read_text().replace("1122H", "1122F").replace("0001H", "0001F", 1)
    answer = json.loads(command("-", "--json", stdin=text)[1])
    assert (answer["wrong_flags"], answer["unproven_flags"]) == ([[2, 4]], [[0, 4]])
    assert answer["probability"] == analyze(SAMPLE).to_dict()["probability"]
    out = command("-", stdin=text)[1]
    assert "Wrong flags, on safe cells: r2c4." in out
    assert "r0c4 (33.33%)" in out


def test_the_report_reads_the_same_without_colour(command, monkeypatch):
    plain = command(SAMPLE)[1]
    assert "2   1  1  2  2[ S]21 21 21 21\n3   2  F  2  F 33" in plain
    assert "r2c4: subset logic, from r0c3=1 and r1c3=1" in plain
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm-256color", "COLUMNS": "200"}.items():
        monkeypatch.setenv(name, value)
    coloured = command(SAMPLE)[1]
    assert "48;" in coloured
    assert re.sub(r"\x1b\[[0-9;]*m", "", coloured) == plain


def test_a_wide_board_is_cut_into_panels_that_fit():
    lines = draw_board(np.full((2, 30), -1, np.int8), highlight=(1, 15), width=80).plain.split("\n")
    assert max(map(len, lines)) <= 80
    assert "".join(lines).count("#") == 60
    assert [line[:6] for line in lines if "[" in line] == ["1 [ #]"]


@pytest.mark.parametrize(("mines", "verdict"), [(1, "No guess is needed."), (2, "A guess is forced")])
def test_spoiler_free_says_only_whether_a_guess_is_forced(command, mines, verdict):
    out = command("-", "--mines", mines, "--spoiler-free", stdin="FH1HH")[1]
    assert verdict in out
    assert not re.search(r"\d", out)
    answer = json.loads(command("-", "--mines", mines, "--spoiler-free", "--json", stdin="FH1HH")[1])
    assert answer.pop("guess_forced") == (mines == 2)
    assert answer.keys() == {"rows", "cols", "mines", "no_guess", "notes"}


def test_the_picture_shows_safe_cells_and_mines(command, tmp_path):
    assert command(SAMPLE, "--png", tmp_path / "board.png")[0] == 0
    assert (tmp_path / "board.png").read_bytes() == analyze(SAMPLE)._repr_png_()
    pixels = imread(tmp_path / "board.png")[..., :3]
    safe, mined = (np.isclose(pixels, to_rgb(c), atol=0.01).all(-1).sum() for c in (SAFE_COLOUR, MINE_COLOUR))
    assert 3 < mined / safe < 7  # four mines, and one safe cell that its frame makes smaller


def test_refusals_exit_with_status_2_and_one_line(command, tmp_path):
    board = tmp_path / "board.mine"
    board.write_bytes(SAMPLE.read_bytes())
    command(board)  # a first use also says that it is compiling
    for args, message in [
        ([board, "--mines", 40], "40 mines cannot fit: these clues allow 6 to 30"),
        ([board, "--png", board], "would overwrite the board"),
        ([board, "--png", tmp_path / "missing/board.png"], "cannot write"),
        ([board, "--png", tmp_path / "board.png", "--spoiler-free"], "Drop one of the two"),
        ([tmp_path], "cannot read"),
    ]:
        status, out, err = command(*args)
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert message in err
    assert board.read_bytes() == SAMPLE.read_bytes()


def test_the_command_loads_nothing_heavy_and_prints_on_any_terminal():
    script = "import sys; from minesweep.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    arguments = [sys.executable, "-c", script, "analyze", DATA / "formats/toollib-emoji.board"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    out = subprocess.run(arguments, capture_output=True, text=True, check=True, env=environment).stdout
    assert "Best move: r2c4" in out
    assert not {"ray", "pandas", "hydra", "pyarrow", "matplotlib"} & set(out.splitlines()[-1].split())


def test_the_manual_shows_what_the_command_prints(command):
    manual = (DATA.parents[1] / "docs/guides/analyze.md").read_text()
    board, report, steps, guess, moves = re.findall(r"```text\n(.*?)```", manual, re.S)[:5]
    assert command("-", stdin=board)[1] == report
    assert command("-", "--explain", "r2c4", stdin=board)[1].endswith(steps)
    assert command("-", "--move", "r5c8", stdin=guess)[1].endswith(moves)


def test_the_examples_run():
    assert doctest.testfile(str(DATA.parents[1] / "docs/guides/analyze.md"), module_relative=False) == (0, 4)
    assert doctest.testmod(analyzer) == (0, 2)
