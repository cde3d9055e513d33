"""Reading a board from a picture. Every picture is drawn here, in skins that the reader has not seen."""

import io
import json
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import signal

import minesweep
from minesweep.boards.errors import BoardError
from minesweep.boards.reading import read_puzzle
from minesweep.boards.reading.screenshot import (
    MAX_PICTURE_BYTES,
    is_picture,
    networks,
    read_screenshot,
)
from minesweep.boards.reading.screenshot.cells import Looks
from minesweep.boards.reading.screenshot.pictures import open_picture
from minesweep.boards.reading.screenshot.settling import settle
from minesweep.cli.main import main
from screenshots import draw_board, draw_desktop, draw_window, saved

BOARD = (
    "0001FHHHH",
    "0001HHHHH",
    "1122HHHHH",
    "2F2FHHHHH",
    "H233HHHHH",
    "111HHHHHH",
    "HHHHHHHHH",
)
RARE_DIGITS = (
    "FFF4FF23F",
    "F8F6F7F6F",
    "FFF4FFFFF",
    "3422345HH",
    "HHHHHHHHH",
    "HHHHHHHHH",
)
TEXT = "\n".join(BOARD)


def sure_rows(data):
    screenshot = read_screenshot(data)
    assert screenshot.doubtful == ()
    return screenshot.rows


@pytest.mark.parametrize("skin", ["bevelled", "dark", "lawn"])
@pytest.mark.parametrize("pitch", [14, 24, 57])
def test_a_board_is_read_and_placed_in_any_skin_at_any_zoom(skin, pitch):
    window = draw_window(BOARD, skin, pitch)
    screenshot = read_screenshot(saved(window))
    assert (screenshot.rows, screenshot.doubtful, screenshot.size) == (BOARD, (), window.size)
    assert np.array(screenshot.box) / pitch == pytest.approx([1, 3, 10, 10], abs=0.12)


@pytest.mark.parametrize("skin", ["bevelled", "dark", "lawn"])
def test_the_rare_digits_are_read(skin):
    screenshot = read_screenshot(saved(draw_window(RARE_DIGITS, skin)))
    wrong = {(r, c) for r, c in np.ndindex(6, 9) if screenshot.rows[r][c] != RARE_DIGITS[r][c]}
    # The network cannot tell this font's thickened 5 from a 6, and the rules allow both. It must say so.
    assert wrong <= set(screenshot.doubtful) <= {(3, 6)}


def test_a_board_is_found_on_a_zoomed_and_compressed_desktop():
    desktop = draw_desktop((900, 600), (draw_window(BOARD), (500, 200))).resize((783, 522))
    assert sure_rows(saved(desktop, "JPEG", quality=60)) == BOARD


def test_an_untouched_board_has_the_usual_count_of_its_size():
    screenshot = read_screenshot(saved(draw_window(["H" * 9] * 9)))
    assert (screenshot.text, screenshot.usual_mines) == ("\n".join(["H" * 9] * 9), 10)


def test_a_shown_mine_is_a_hidden_cell():
    screenshot = read_screenshot(saved(draw_window([row.replace("F", "*") for row in BOARD])))
    assert screenshot.text == TEXT.replace("F", "H")
    assert "count as hidden" in screenshot.notes[-1]


def test_a_picture_cropped_to_the_board_is_read_with_a_note():
    screenshot = read_screenshot(saved(draw_board(BOARD)))
    assert screenshot.rows == BOARD
    assert "picture's edge" in screenshot.notes[-1]


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "GIF", "BMP"])
def test_a_picture_gives_the_puzzle_that_its_text_gives(format):
    puzzle, typed = read_puzzle(saved(draw_window(BOARD), format), 12), read_puzzle(TEXT, 12)
    assert np.array_equal(puzzle.view, typed.view)
    assert np.array_equal(puzzle.flags, typed.flags)
    assert puzzle.mines == 12


def test_a_picture_is_turned_as_its_camera_says():
    window, exif = draw_window(BOARD), Image.Exif()
    exif[0x0112] = 6
    screenshot = read_screenshot(saved(window.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif))
    assert (screenshot.rows, screenshot.size) == (BOARD, window.size)


def test_transparency_shows_white_and_sixteen_bits_are_scaled():
    assert open_picture(saved(Image.new("RGBA", (2, 2), (255, 0, 0, 0)))).getpixel((0, 0)) == (255, 255, 255)
    assert open_picture(saved(Image.new("P", (2, 2)), "GIF", transparency=0)).getpixel((0, 0)) == (255,) * 3
    assert open_picture(saved(Image.new("I;16", (2, 2), 100 * 256))).getpixel((0, 0)) == (100, 100, 100)


def test_text_that_starts_like_a_picture_is_text():
    assert not is_picture(b"BMW drivers play this\nHH1HH\n")
    assert not is_picture(b"GIF8 board\nHH1HH\n")


def test_a_covered_cell_is_named_and_never_guessed():
    window = draw_window(BOARD)
    ImageDraw.Draw(window).rectangle((70, 142, 146, 194), "#ffffe1", "black")
    covered = {(row, col) for row in (3, 4) for col in (2, 3, 4)}
    assert set(read_screenshot(saved(window)).doubtful) >= covered
    with pytest.raises(BoardError, match=r"(?s)in doubt: .*r3c2.*\n0001FHHHH\n") as refusal:
        minesweep.analyze(saved(window))
    assert set(refusal.value.cells) >= covered


def paste_over_zeros(picture, rows, tile):
    for r, c in np.argwhere(np.array([list(row) for row in rows]) == "0").tolist():
        picture.paste(tile, (24 * (c + 1), 24 * (r + 3), 24 * (c + 2), 24 * (r + 4)))


@pytest.mark.parametrize(("face", "gap"), [("#e0e0e0", "#404040"), ("#70b0ff", "#203060")])
def test_zeros_that_look_like_buttons_do_not_pass_as_hidden(face, gap):
    window, tile = draw_window(BOARD), Image.new("RGB", (24, 24), gap)
    ImageDraw.Draw(tile).rounded_rectangle((1, 1, 22, 22), 6, face)
    paste_over_zeros(window, BOARD, tile)
    screenshot = read_screenshot(saved(window.resize((230, 230)), "JPEG", quality=50))
    assert (screenshot.rows, set(screenshot.doubtful)) == (BOARD, set(np.ndindex(2, 3)))


def test_a_hidden_cell_that_could_be_a_zero_stays_hidden_if_it_looks_like_the_others():
    rows = ("H1FHHH", "112HHH", "HHHHHH", "HHHHHH", "HHHHHH")
    assert sure_rows(saved(draw_window(rows))) == rows


@pytest.mark.parametrize(
    ("rows", "page", "side"),
    [
        (
            ("000000000", "011100111", "01F1001F1", "011211222", "0001F22F1", "11122H211", "H" * 9),
            "white",
            "top",
        ),
        (
            ("HHHH1000", "HHHF2100", "HHHHF100", "HHHH2210", "HHHH2F10", "HHHH2110", "HHHH1000"),
            "#272c36",
            "right",
        ),
    ],
)
def test_an_edge_is_in_doubt_if_zeros_look_like_the_margin(rows, page, side):
    picture = Image.new("RGB", (264, 288), page)
    ImageDraw.Draw(picture).rectangle((12, 48, 252, 252), "#272c36")
    picture.paste(draw_board(rows, "dark"), (24, 72))
    paste_over_zeros(picture, rows, "#272c36")
    screenshot = read_screenshot(saved(picture))
    assert screenshot.doubtful
    assert f"{side} edge is unclear" in screenshot.notes[0]


def test_hidden_cells_that_fit_as_zeros_are_in_doubt_if_no_zero_shows_the_difference():
    no_zero = [row.replace("0", "H") for row in BOARD]
    corner = {(row, col) for row in range(2) for col in range(3)}
    assert corner <= set(read_screenshot(saved(draw_window(no_zero))).doubtful)


def test_an_opened_cell_with_a_strange_mark_does_not_pass_as_hidden():
    window = draw_window(BOARD)
    window.paste(draw_board(["0"]), (48, 192))
    ImageDraw.Draw(window).text((60, 204), "?", "black", ImageFont.load_default(18), anchor="mm")
    assert (5, 1) in read_screenshot(saved(window)).doubtful


def test_a_board_of_too_many_cells_is_refused():
    with pytest.raises(minesweep.InputError, match="limit of 2,500 cells"):
        read_screenshot(saved(draw_window(["H" * 51] * 50, pitch=12)))


def test_an_impossible_board_is_not_mended():
    rows = ("0005FHHHH", *BOARD[1:])
    screenshot = read_screenshot(saved(draw_window(rows)))
    assert screenshot.rows == rows
    assert (0, 3) in screenshot.doubtful


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: draw_desktop((500, 400)), "found no board"),
        (lambda: Image.new("RGB", (300, 300), "grey"), "found no board"),
        (lambda: Image.new("RGB", (1, 1)), "found no board"),
        (lambda: Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200, 3), "u1")), "found no"),
        (
            lambda: draw_desktop(
                (640, 320), (draw_window(BOARD), (10, 20)), (draw_window(RARE_DIGITS, "dark", 30), (300, 9))
            ),
            "two boards",
        ),
        (
            lambda: draw_desktop((528, 264), (draw_window(BOARD), (0, 0)), (draw_window(BOARD), (264, 0))),
            "two boards",
        ),
        (lambda: draw_window(BOARD).crop((0, 0, 204, 264)), "runs off the right edge"),
        (lambda: draw_window(BOARD).crop((0, 108, 264, 264)), "runs off the top edge"),
        (lambda: draw_window(RARE_DIGITS).crop((0, 96, 264, 240)), "runs off the top edge"),  # between cells
    ],
)
def test_a_picture_without_one_whole_board_is_refused(draw, message):
    with pytest.raises(minesweep.InputError, match=message):
        read_screenshot(saved(draw()))


def test_a_damaged_or_huge_picture_is_refused(tmp_path):
    data = saved(draw_window(BOARD))
    for bad, message in [
        (data[: len(data) // 2], "cut short"),
        (data[:12], "cut short"),
        (data.ljust(MAX_PICTURE_BYTES + 9, b"\0"), "limit of 25 MB"),
        (saved(Image.new("1", (8000, 8000))), "limit of 50 megapixels"),
        (saved(Image.new("RGB", (9, 9)), "TIFF"), "Save it as PNG"),
    ]:
        (tmp_path / "shot").write_bytes(bad)
        with pytest.raises(minesweep.InputError, match=message):
            minesweep.analyze(tmp_path / "shot")


def test_the_command_reads_a_large_picture_from_a_file_or_a_pipe(tmp_path, capsys, monkeypatch):
    data = saved(draw_window(BOARD)).ljust(3_000_000, b"\0")
    (tmp_path / "shot.png").write_bytes(data)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert main(["analyze", "-", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["safe"] == minesweep.analyze(TEXT).to_dict()["safe"] != []
    assert main(["analyze", str(tmp_path / "shot.png"), "--spoiler-free"]) == 0
    assert f"\n{TEXT}\n" in capsys.readouterr().out


def settled(rows, **unclear):
    """Settle a board whose small letters stand for looks, with chances such as a={"1": 0.6, "2": 0.4}."""
    names, looks = np.unique([list(row) for row in rows], return_inverse=True)
    chances = [
        [unclear.get(name, {name: 1}).get(symbol, 1e-9) for symbol in networks.SYMBOLS[:-1]] for name in names
    ]
    symbols, doubtful, _ = settle(Looks(looks, np.log(chances), np.zeros(looks.shape, bool)))
    return ["".join(networks.SYMBOLS[at] for at in row) for row in symbols], np.argwhere(doubtful).tolist()


def test_the_rules_settle_a_digit_that_the_network_cannot():
    assert settled(["1H", "1a"], a={"7": 0.8, "1": 0.2}) == (["1H", "11"], [])


def test_a_digit_stays_in_doubt_if_the_rules_allow_both():
    assert settled(["HHH", "HaH"], a={"2": 0.6, "3": 0.4}) == (["HHH", "H2H"], [[1, 1]])


def test_the_rules_tell_zeros_from_hidden_cells():
    rows = [row.replace("0", "a").replace("H", "b") for row in BOARD]
    assert settled(rows, a={"0": 0.97, "H": 0.03}, b={"0": 0.7, "H": 0.3}) == (list(BOARD), [])


@pytest.mark.parametrize("layer", sorted({layer for layers in networks.LAYERS.values() for layer in layers}))
def test_a_convolution_agrees_with_scipy(layer, monkeypatch):
    monkeypatch.setattr(networks, "_BAND", 500)
    rng = np.random.default_rng(0)
    x, kernel = rng.random((1, 20, 23, 2)), rng.random((layer.size, layer.size, 2, 1))
    spread = np.zeros((layer.span, layer.span, 2))
    spread[:: layer.dilation, :: layer.dilation] = kernel[..., 0]
    expected = signal.correlate(x[0], spread, "valid")[:: layer.stride, :: layer.stride]
    assert networks._convolve(x, kernel, layer)[0] == pytest.approx(expected)


def test_the_weights_are_small():
    assert networks.WEIGHTS.stat().st_size < 1_000_000
