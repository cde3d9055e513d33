"""Bringing a screenshot into the Analyse screen."""

import base64
import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import minesweep
from browsing import is_in_sight, looks, marked, message, press, send_file
from minesweep.boards.text import view_rows
from screenshots import draw_board, draw_desktop, draw_window, saved

ROWS = view_rows(minesweep.deal("beginner", convention="opening", click="centre").view)
DESKTOP = saved(draw_desktop((500, 400), (draw_window(ROWS), (120, 40))))


def entered(page):
    return "".join(look if look.isdigit() else "H" for look in looks(page).split())


def test_doubtful_cells_are_marked_beside_the_picture_and_hold_the_analysis_back_until_settled(phone):
    def misread(route):
        answer = route.fetch().json()
        answer["rows"][4] = answer["rows"][4][:4] + "8" + answer["rows"][4][5:]
        route.fulfill(json=answer | {"doubtful": [[4, 4], [8, 8]]})

    phone.goto("./#analyse")
    looks(phone)
    phone.route("**/api/read", misread)
    send_file(phone, "paste", "image.png", DESKTOP)
    expect(message(phone)).to_contain_text("Not sure of r4c4, r8c8.")
    assert is_in_sight(phone.locator(".screenshot"))
    assert is_in_sight(phone.locator("#r4c4"))
    phone.keyboard.press(ROWS[4][4])
    phone.reload()
    assert entered(phone) == "".join(ROWS)
    assert (marked(phone, "doubtful"), "safe" in looks(phone)) == (["r8c8"], False)
    expect(phone.locator(".screenshot .doubt")).to_have_count(1)
    press(phone, "They are right")
    press(phone, "Use the usual 10")
    assert {"safe", "odds"} <= set(looks(phone).split())
    press(phone, "Hide the screenshot")
    expect(phone.locator(".screenshot")).to_be_hidden()


def test_a_picture_of_20_mb_is_read_and_cut_to_its_board_and_one_with_no_board_is_refused(laptop, tmp_path):
    laptop.goto("./#analyse")
    looks(laptop)
    send_file(laptop, "drop", "empty.png", saved(draw_desktop((200, 150))))
    expect(laptop.get_by_role("dialog").get_by_role("alert")).to_contain_text("board")
    (file := tmp_path / "large.png").write_bytes(DESKTOP.ljust(20_000_000, b"\0"))
    laptop.get_by_label("Or a screenshot").set_input_files(file)
    expect(laptop.get_by_role("gridcell")).to_have_count(81)
    assert entered(laptop) == "".join(ROWS)
    shown = base64.b64decode(laptop.locator(".screenshot image").get_attribute("href").partition(",")[2])
    cut, drawn = (
        np.array(picture.convert("L").resize((9, 9), Image.Resampling.BOX), float)
        for picture in (Image.open(io.BytesIO(shown)), draw_board(ROWS))
    )
    assert np.corrcoef(cut.ravel(), drawn.ravel())[0, 1] > 0.9
