import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from minesweep import InputError, analyze
from minesweep.base.decoding import decode
from minesweep.boards.reading.puzzles import read_puzzle
from minesweep.boards.text import view_rows
from minesweep.boards.writers import mbf_bytes

ROWS = ["001H", "112H", "HHHH", "HHHH"]
BOARD = "\n".join(ROWS) + "\n"
SPACED = "".join(" ".join(row) + "\n" for row in ROWS)
MATRIX = np.array([[-1 if cell == "H" else int(cell) for cell in row] for row in ROWS])
LAYOUT = "....\n....\n..*.\n*...\n"
OPENED = ["0000", "0111", "12HH", "HHHH"]


def read(source, mines=3, **options):
    return view_rows(read_puzzle(source, mines, **options).view)


@pytest.mark.parametrize(
    "source",
    [
        "Hi\n" + BOARD + "Thanks in advance\n",
        "2024-01-05\n" + BOARD,
        "Board\n=====\n" + BOARD,
        "Mine\n----\n" + BOARD,
        "[code]" + BOARD + "[/code]",
        "".join(f"> {row}\n" for row in ROWS),
        "".join(f'    "{row}",\n' for row in ROWS),
        "001H\n112H\n\nHHHH\nHHHH",
        "  0123\n0 001H\n1 112H\n2 HHHH\n3 HHHH",
        "  A B C D\n1 0 0 1 H\n2 1 1 2 H\n3 H H H H\n4 H H H H",
        "Row 1: 0, 0, 1, ?\nRow 2: 1, 1, 2, ?\nRow 3: ?, ?, ?, ?\nRow 4: ?, ?, ?, ?",
        "    0 1 2 3\n  +---------+\n0 | 0 0 1 H |\n1 | 1 1 2 H |\n"
        "2 | H H H H |\n3 | H H H H |\n  +---------+",
        "┌────┐\n" + "".join(f"│{row}│\n" for row in ROWS) + "└────┘",
        "| | | | |\n|-|-|-|-|\n|0|0|1|-|\n|1|1|2|-|\n|-|-|-|-|\n|-|-|-|-|",
        "`.',`.',`1',`?'\n`1',`1',`2',`?'\n`?',`?',`?',`?'\n`?',`?',`?',`?'",
        "  1#\n112#\n####\n####",
        "    1 #\n1 1 2 #\n# # # #\n# # # #",
        "..1*\n112*\n****\n****",
        "0 0 1 9\n1 1 2 9\n9 9 9 9\n9 9 9 9",
        "sep=;\n;;;;;\n" + "".join(f";{';'.join(row)};\n" for row in ROWS),
        SPACED.replace(" ", "\u00a0").replace("H", "−1"),
        SPACED.replace("1", "\x1b[34m1\x1b[0m"),
        BOARD.encode("utf-16"),
        ("Très dur\n" + BOARD).encode("cp1252"),
        "board = " + str([list(row) for row in ROWS]),
        json.dumps({"board": BOARD.replace("H", "x").replace("0", "."), "total_mines": 3}),
        json.dumps(np.where(MATRIX < 0, None, MATRIX).tolist(), indent=2),
        str(MATRIX),
        "```json\n// a position\n" + json.dumps({"view": ROWS}) + "\n```",
        "".join(f"{';'.join(row)};\n" for row in ROWS) + ";;;;\n" * 5000,
        pd.DataFrame(MATRIX).to_csv(),
        pd.DataFrame(MATRIX).to_csv(index=False),
        str(pd.DataFrame(MATRIX)),
        pd.DataFrame(MATRIX),
        MATRIX.astype(np.int8),
        MATRIX.tolist(),
        np.where(MATRIX < 0, np.nan, MATRIX),
        np.ma.masked_less(MATRIX, 0),
        np.array([list(row) for row in ROWS]),
        ROWS,
        "001 \n112 \n    \n    \n",
        ["..1 ", "112 ", "    ", "    "],
        "-------\n!001H!\n!112H!\n!HHHH!\n!HHHH!\n-------",
        SPACED.replace("H", "M"),
        SPACED + "\n[(1, 2), (3, 0)]",
        "Like this:\n```\n[[0, 3], [2, 2], [3, 1]]\n```\n" + SPACED,
        "See https://example.org/?b=44&m=g0ka\n" + BOARD,
        ", ".join(f"r{r}c{c} = {cell}" for r, row in enumerate(ROWS) for c, cell in enumerate(row)),
        {"grid": np.maximum(MATRIX, 0), "revealed": np.argwhere(MATRIX >= 0)},
        {"board": MATRIX, "mask": MATRIX < 0},
    ],
    ids=lambda source: ascii(source)[:30],
)
def test_one_position_in_many_spellings(source):
    assert read(source) == ROWS


@pytest.mark.parametrize(
    ("title", "mines"),
    [
        ("4x4x3", 3),
        ("4×4/3", 3),
        ("4 4 3", 3),
        ("Mines: 3", 3),
        ("mines,3", 3),
        ("**Total mines:** 3", 3),
        ("A 4x4 board with 3 mines, 1 flag", 3),
        ("Custom 4x4/3, stuck", 3),
        ("5 bombs, and I found 2 mines", 5),
        ("2 mines left", 3),
        ("Mines remaining: 2", 3),
    ],
)
def test_the_mine_count_comes_from_the_header(title, mines):
    assert read_puzzle(f"{title}\n001H\n112H\nFHHH\nHHHH").mines == mines


@pytest.mark.parametrize(("rows", "cols", "mines"), [(9, 9, 10), (16, 16, 40), (16, 30, 99), (30, 16, 99)])
def test_a_standard_size_only_suggests_its_count(rows, cols, mines):
    for fresh in (("H" * cols + "\n") * rows, np.full((rows, cols), -1)):
        position = read_puzzle(fresh)
        assert position.mines is None
        assert f"add --mines {mines} if" in position.notes[-1]
    assert "add --mines N" in read_puzzle(BOARD).notes[-1]


def test_a_given_count_overrules_the_header_and_says_so():
    position = read_puzzle("4x4x3\n" + BOARD, 4)
    assert (position.mines, position.notes[-1]) == (4, "Took 4 mines as given, not 3 from line 1.")


def test_colliding_symbols_are_refused_until_the_option_settles_them():
    with pytest.raises(InputError, match=r"two readings fit.*--hidden='\?'.*--hidden=\."):
        read(".1?", 1)
    assert read(".1?", 1, hidden="?") == ["01H"]
    assert read(".1?", 1, hidden=".") == ["H1H"]


def test_a_short_rising_row_is_a_contradiction_until_it_is_called_labels():
    with pytest.raises(InputError, match=r"r0c0 \(1\) and r0c1 \(2\) contradict.*--labels"):
        analyze("1 2\nH H\nH H", 2)
    assert read("1 2\nH H\nH H", labels=True) == ["HH", "HH"]


@pytest.mark.parametrize("separator", ["", " ", ","])
def test_no_row_or_column_inside_a_board_is_skipped_quietly(separator):
    def written(*rows):
        return "\n".join(separator.join(row) for row in rows)

    assert read(written("#1 1#", "#1 1#"), 2) == ["H101H", "H101H"]
    assert read(written("###", "111", "   ", "111", "###"), 2) == ["HHH", "111", "000", "111", "HHH"]
    with pytest.raises(InputError, match="the blank line 3 may be a row"):
        read(written("###", "111", "", "111", "###"), 2)
    assert "Skipped the blank line 2 inside the board." in read_puzzle(written("01H", "", "01H"), 1).notes


def test_a_row_that_could_pass_for_a_rule_is_kept():
    assert read("+-------+\n| 1 - - |\n| - - - |\n| - 2 - |\n+-------+") == ["1HH", "HHH", "H2H"]


def test_a_single_row_or_column():
    assert read("-1 2 -1 -1", 2) == ["H2HH"]
    assert read("| 0 |\n|---|\n| 0 |", 0) == ["0", "0"]
    assert read("| F |\n|---|\n| 1 |\n|   |\n|   |", 2) == ["H", "1", "H", "H"]
    assert read("-----------\n! # # 1 . !\n-----------", 1) == ["HH10"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["Très\n1H\n", "1\xa0H\xa0H\n", "·1·", "H1H"])
def test_a_tiny_file_is_decoded(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("mine", "*#")
@pytest.mark.parametrize(
    "template",
    ["{}", "[\n{json}\n]", "```\n{}```", "3 4\n{dots}0 0\n", "3 4\n{dots}\n0 0", "{dots}", "{csv}"],
)
def test_a_layout_keeps_its_empty_rows_and_columns(template, mine):
    rows = ["    ", f" {mine}  ", "    "]
    text = "".join(f"{row}\n" for row in rows)
    csv = "".join(",".join(row).replace(" ", "") + "\n" for row in rows)
    source = template.format(text, json=json.dumps(rows)[1:-1], dots=text.replace(" ", "."), csv=csv)
    if mine == "#" and "dots" not in template and "csv" not in template:
        with pytest.raises(InputError, match=r"Write \. for each empty cell"):
            read(source, None, click="r0c3")
    else:
        assert read(source, None, click="r0c3") == ["HH10"] * 3


def test_exercisms_answer_is_a_layout_too():
    assert read(" 111 \n 1*1 \n 111 \n", None, click="r0c0") == ["01HHH"] * 3


@pytest.mark.parametrize("link", ["#6x5%3a2%2c2%2cm77618fb4", "%236x5%3A2,2,m77618fb4", "#6x5:2,2,m77618fb4"])
def test_a_tatham_link_may_be_percent_encoded(link):
    assert read(f"https://example.org/mines.html{link}", None) == read("6x5:2,2,m77618fb4", None)


def test_a_jsminesweeper_link_restores_the_clues_beside_every_kind_of_flag():
    # 5x1/2, as runs of one: I, a 0 that was 2, F, a 0 that was 1, and O.
    position = read_puzzle("https://example.org/?board=5x1x2&analysis=afabaaacOb2b9&x=1")
    assert (view_rows(position.view), position.mines) == (["H2H1H"], 2)
    assert position.flags.tolist() == [[False, False, True, False, True]]


def test_a_contradiction_or_an_unknown_symbol_points_at_its_cells():
    for text, cells in {"1 2\nH H\nH H": [(0, 0), (0, 1)], "3H": [(0, 0)], "1HH\nHZH": [(1, 1)]}.items():
        with pytest.raises(InputError) as refusal:
            analyze(text, 2)
        assert refusal.value.cells == cells


def test_an_empty_first_row_of_a_ruled_table_is_kept():
    rule = "+---+---+\n"
    assert read(rule + rule.join(["|   |   |\n", "| 1 | 1 |\n", "| 0 | 0 |\n", ""]), 1) == ["HH", "11", "00"]


def test_hidden_spaces_are_read_where_no_row_can_be_lost():
    assert read("    1  \n2 2    \n   1   \n", 5) == ["HHHH1HH", "2H2HHHH", "HHH1HHH"]
    assert read("Stuck\n\n0000\n1110\n1 10\n\nThanks", 1) == ["0000", "1110", "1H10"]
    assert read("```\n1 1\n111\n```", 1) == ["1H1", "111"]


@pytest.mark.parametrize(
    ("text", "rows", "taken"),
    [
        ("#,1,\n#,1,\n", ["H1", "H1"], "2x2 (width x height), starting at line 1"),
        ("\n 1#\n 1#\n", ["1H", "1H"], "2x2 (width x height), starting at line 2"),
        ("01   \n01   \n", ["01HHH", "01HHH"], "5x2 (width x height), starting at line 1"),
        ("3x2\n#1 \n#1 \n", ["H10", "H10"], "3x2 (width x height), starting at line 2"),
        ("4x2\n01\n01\n", ["01HH", "01HH"], "4x2 (width x height), starting at line 2"),
        ("#1\n11\n  11\n  1#", ["H100", "1100", "0011", "001H"], "4x4 (width x height), starting at line 1"),
    ],
)
def test_the_size_is_stated_wherever_blanks_could_change_it(text, rows, taken):
    position = read_puzzle(text, "unknown")
    assert (view_rows(position.view), position.notes[0]) == (rows, f"Took the board to be {taken}.")


def test_beside_a_zero_several_symbols_can_mean_hidden():
    position = read_puzzle("001?\n112.\n_#?.\n!...", 3)
    assert (view_rows(position.view), np.argwhere(position.flags).tolist()) == (ROWS, [[3, 0]])
    assert read_puzzle("001.\n112.\nx...\n....", 3).flags[2, 0]


def test_zeros_left_of_a_spreadsheet_keep_their_place():
    assert read(",1,H\n,1,H", 1) == ["01H", "01H"]


def test_empty_rows_around_a_spreadsheet_whose_zeros_are_empty_are_cells():
    assert read("#,#\n1,1\n,\n1,1\n#,#", 2) == ["HH", "11", "00", "11", "HH"]
    assert read("#,1,\n1,1,\n,,", 1) == ["H1", "11"]  # nothing shows that it uses blanks
    assert read("1,#,1,\n1,1,1,\n,,,\n,,1,1\n,,1,#\n,,1,1\n,,,", 2)[-1] == "0000"
    with pytest.raises(InputError, match=r"line 4: .* blanks were taken as cells, which makes it 4x5"):
        read("1,1,,\nF,2,1,1\n?,?,?,1\n,,,\n,,,", 2)


def test_a_mask_is_heeded_whatever_hidden_says():
    record = {"grid": [[1, -1, 1, 0]], "revealed": [[1, 0, 0, 0]]}
    assert read(record, None) == read(record, None, hidden="-1") == ["1HHH"]


def test_format_settles_a_doubt():
    assert read("01010000", None, click="corner") == ["1HHHHHHH"]
    assert read("01010000", None, click="corner", format="mbf") == ["0"]


def test_a_grid_with_every_number_is_a_won_game_unless_it_gets_a_click():
    whole = np.array([[0, 1, -1], [0, 1, 1]])
    for won in (whole, "01*\n011\n"):
        assert analyze(won).method == analyze(won, 1).method == "none"
        assert "If this is a layout" in str(analyze(won))
    with pytest.raises(InputError, match=r"may be a layout.*--click.*--hidden=-1"):
        read(np.minimum(whole, 0), None)
    assert read(whole, None, click="r0c0") == ["01H", "01H"]
    assert read(whole, 1, hidden="-1") == ["01H", "011"]


def test_a_coach_file_does_not_give_away_its_unflagged_mines():
    position = read_puzzle("3x1x2\nM2m\nGame created by Minesweeper Coach vsn 1.05\nSeed = 123456\n")
    assert position.flags.tolist() == [[True, False, False]]


def test_a_board_file_of_a_lost_game_with_both_sections():
    text = "# MINESWEEPER-BOARD v0.1\nrows: 2\ncolumns: 3\nmines: 2\n[real]\n12*\n*21\n\n[view]\n#2X\n@?1\n"
    position = read_puzzle(text)
    assert view_rows(position.view) == ["H2H", "HH1"]
    assert position.flags.tolist() == [[True, False, True], [True, False, False]]
    assert read(text, None, click="corner") == ["1HH", "HHH"]


def test_mbf_is_width_height_count_then_column_and_row():
    data = bytes([3, 2, 0, 1, 2, 0])
    assert mbf_bytes(np.array([[0, 0, 1], [0, 0, 0]], bool)) == data
    assert read(data, None, click="corner") == ["01H", "01H"]


def test_a_row_of_the_boards_table_brings_its_click():
    table = pd.DataFrame([{"board": "4x4/2", "mines": 2, "click_row": 0, "click_col": 0, "layout": LAYOUT}])
    table["seed"] = pd.NA
    for row in (table, table.iloc[0], next(table.itertuples()), table.iloc[0].to_json(), table.to_csv()):
        assert read(row, None) == OPENED


def test_a_matrix_that_numpy_wrapped_or_saved():
    wide = np.tile(MATRIX, 10)
    np.savetxt(saved := io.StringIO(), wide)
    for text in (repr(wide.astype(np.int8)), saved.getvalue()):
        assert read_puzzle(text, 30).view.tolist() == wide.tolist()


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("001H\n112\nHHHH\nHHHH", {}, "line 2 has 3 cells, but the board is 4 wide"),
        ("001\n112H\nHHHH\nHHHH", {}, "line 1 has 3 cells"),
        (BOARD + "H", {}, "line 5 has 1 cell,"),
        (SPACED + "H H H H <- stuck here", {}, "line 5 has 7 cells"),
        ("0,0,1,H\n1,1,2,H\nH,,H,H\nH,H,H,H", {}, "line 3.*r2c1"),
        ("0;0;about 1;H;H\n1;1;2;H;H\nH;H;H;H;H", {}, "r0c2: unknown symbol 'about 1'"),
        ("0,0,,H\n1,1,,H\nH,H,,H", {}, "line 1, cell r0c2 has no value"),
        (",0,1,2,3\n0,0,1,H,\n1,1,2,H,\n2,H,H,H,", {}, "line 2, cell r0c3 has no value"),
        ("H\n" * 4000, {}, "line 4000.*255x255"),
        ("1" * 900_000, {}, "900,000 characters.*255x255"),
        ([[1, -1], [-1], [-1, -1]], {}, "row 1 has 1 cell"),
        ("001H\n112H\nHHZH\nHHHH", {}, "line 3, cell r2c2: unknown symbol 'Z'"),
        (BOARD + "ZZZZ", {}, "line 5, cell r4c0: unknown symbol 'Z'"),
        ("001HHH\n112HHH\nHHHZQH", {}, "line 3, cell r2c3: unknown symbol 'Z'"),
        (BOARD.replace("2", "9"), {}, "line 2, cell r1c2: unknown symbol '9'"),
        (np.where(MATRIX == 2, 0.5, MATRIX), {}, "row 1, cell r1c2: unknown symbol '0.5'"),
        (BOARD + "and another\n" + BOARD, {}, "line 6 has the shape of a row"),
        ("4x5x3\n" + BOARD, {}, "line 1 says the board is 4 wide and 5 high"),
        (".1xx\nxxxx\nxxxx", {}, "r0c0 would be a zero with a hidden neighbour.*--hidden=x"),
        ("001H\n# a comment\n112H\nHHHH\nHHHH", {}, "line 3 has the shape of a row, but text separates"),
        (
            "  A B C D\n1 0 0 1 H 1\n2 1 1 2 H 2\n3 H H H H 3\n4 H H H H 4\n  A B C D",
            {},
            "line 1 has 4 cells",
        ),
        ("0 001H 0\n1 112H 1\n2 HHHH 2\n3 HHHH 3", {}, "line 1 has a gap"),
        ("4 0 0 1 H\n3 1 1 2 H\n2 H H H H\n1 H H H H\n  a b c d", {}, "line 5 has 4 cells"),
        ("[0][0][1][ ]\n[1][1][2][ ]\n[ ][ ][ ][ ]\n[ ][ ][ ][ ]", {}, "line"),
        ("A = [0 0 1 -1; 1 1 2 -1; -1 -1 -1 -1; -1 -1 -1 -1];", {}, "unknown symbol"),
        ("; ".join(", ".join(row) for row in ROWS), {}, "unknown symbol '0, 0, 1, H'"),
        (BOARD.encode("utf-16-le"), {}, "UTF-16 without a byte order mark.*Save text as UTF-8"),
        ("■1■".encode("utf-16-be"), {}, "UTF-16 without a byte order mark"),
        ("H,1,0\n1,1,0\n,,\n0,0,0", {}, "line 3 is an empty row"),
        ("H;1;0;0\n1;1;0;0\n;;\n0;0;0;0", {}, "line 3 is an empty row"),
        ("H\t1\t0\n1\t1\t0\n\t\t\n0\t0\t0", {}, "line 3 is an empty row"),
        ("[" * 100_000, {}, "nested too deeply"),
        ('{"view": ' * 50_000, {}, "nested too deeply"),
        ("[" * 500 + "]" * 500, {}, "two dimensions"),
        ("   *\n    *\n\n    *", {"mines": None, "click": "corner"}, "line 1 has 4 cells"),
        ("Mine\n  * \n    \n *  \n", {"mines": None, "click": "corner"}, r"Write \. for each empty cell"),
        ("-#-\n---", {"mines": None}, "may be a layout"),
        ("1 2\n*.\n1 2\n.*\n0 0", {}, "line 3 starts a second field"),
        ("2 2\n*.\n0 0", {"click": "r0c1"}, "line 1 says the board is 2 wide and 2 high"),
        ("?analysis=ahagaaagU3TOfSgS", {}, "does not hold the cells of a 7x6 board"),
        ("?analysis=ahagaaag" + "Z" * 100_000, {}, "does not hold the cells"),
        ("mines.html#9x9n10%2312345", {}, "random seed"),
        ("3 mines or 4 mines\n" + BOARD, {"mines": None}, "several mine counts"),
        (BOARD, {"mines": 2.5}, "whole number"),
        (BOARD, {"mines": -1}, "whole number"),
        ("H" * 256, {}, "256 wide and 1 high, past the limit of 255x255"),
        ("H\n" * 256, {}, "1 wide and 256 high"),
        (BOARD.encode() + b" " * 1_000_000, {}, "1 MB"),
        ("", {}, "found no board"),
        (np.zeros((2, 2, 2)), {}, "two dimensions"),
        ("game.mine", {}, "pathlib.Path"),
        (Path("no-such-file.mine"), {}, "cannot read no-such-file.mine"),
        (b"\x89PNG\r\n", {}, "the picture is damaged"),
        (bytes([3, 2, 0, 2, 2, 0]), {}, "its 2 mines would take 8 bytes, not 6"),
        (bytes([3, 2, 0, 1, 3, 0]), {}, "byte 4 puts a mine on r0c3, off a 3x2 board"),
        (bytes([3, 2, 0, 1, 2, 0]), {"mines": None}, "is a layout.*--click"),
        ("001H\n11\0H", {}, "line 2 holds the control character"),
        (b"Stuck here\0\n" + BOARD.encode(), {}, "it holds NUL bytes"),
        ("1,1,,\nTitle,,,\nF,2,1,1\n?,?,?,1", {}, "line 3 has the shape of a row"),
        ([["1", "\0"]], {}, "row 0, cell r0c1: unknown symbol"),
        ("! 1 H !\n! H H !", {}, "may be a frame or flags"),
        ("# # 1 0\n# # 1 0 <- stuck here\n# # 1 0", {}, "line 3 has the shape of a row"),
        ("|1|-|\n|-|-|\n|-|-|", {}, "line 2 may be a row of cells or the rule"),
        ("| | |\n|---|---|\n|1| |\n| | |", {}, "line 1 may be a row of cells or the empty head"),
        ("\t| | |\n\t|---|---|\n\t|1| |", {}, "line 1 may be a row of cells or the empty head"),
        ("-------\n|     |\n|     |\n-------", {}, "found no board"),
        ("  10\n F20\n F20\n  32\n  FF\n\n", {"mines": 6}, "do not show how many cells are hidden"),
        ("     \n  2  \n     \n", {}, "the spaces do not show how many cells are hidden"),
        (".,1,F,", {"mines": 1}, "two readings fit.*--hidden=blank"),
        (BOARD, {"format": "mine"}, "a .mine file is"),
        ("(1,1): 1\n(1,2): ?\n(2,2): ?", {}, r"lacks \(2,1\)"),
        ("(1,1): 1\n(1,1): ?", {}, "line 2 gives .* a second value"),
        ({"grid": [[1, -1, 1]], "seen": [[1, 0, 0]]}, {"hidden": "-1"}, "cannot tell what 'seen' marks"),
        ({"grid": [[1, -1, 1]], "revealed": [[1, 0]] * 2}, {}, "'revealed' must be 1 rows of 3"),
        ({"grid": [[1, 0], [0, 1]], "revealed": [[1, 1], [0, 0]]}, {}, "r0c0 is a mine, but 'revealed'"),
        ("9x9n10#12345", {}, "random seed"),
        ("6x5:2,2,m77618f", {}, "takes 8 digits"),
        ("b=999999&m=0", {}, "255x255"),
        ("06 05 00 04 00 01", {}, "its 4 mines would take 12 bytes, not 6"),
        (BOARD, {"format": "tatam"}, "Did you mean tatham"),
        (BOARD, {"mines": "many"}, "whole number"),
        (LAYOUT, {"mines": None}, "may be a layout.*--click"),
        (LAYOUT, {"mines": None, "click": "r2c2"}, "r2c2 hits a mine"),
        (LAYOUT, {"mines": None, "click": "r4c0"}, "off the board"),
        (LAYOUT, {"mines": None, "click": "3,3"}, "r3c3"),
        (LAYOUT, {"click": "corner"}, "holds 2 mines, not 3"),
        (BOARD, {"click": "corner"}, "a position takes none"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_input_is_refused_with_its_place(source, options, message):
    with pytest.raises(InputError, match=message):
        read(source, **options)
