"""The Analyse screen."""

import io
import re
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import minesweep
from browsing import LAPTOP, held, is_in_sight, looks, marked, message, outage, paste, places, press
from minesweep.boards.text import view_rows

FORMATS = Path(__file__).parents[2] / "data" / "formats"


def address(rows, mines, more=""):
    return f"./#analyse?board={'-'.join(rows)}&mines={mines}{more}"


def board(page):
    """Return the rows that the Analyse tab leads to, which follow every edit at once."""
    return re.search(r"board=([^&]*)", page.locator("#tab-analyse").get_attribute("href"))[1]


def test_a_click_selects_one_cell_and_no_text_moves_the_board_or_the_keys(page):
    page.goto(address(["H" * 16] * 16, 40))
    looks(page)
    if page.viewport_size == LAPTOP:
        assert is_in_sight(page.locator("#r15c15"))
    page.locator("#r12c5").scroll_into_view_if_needed()
    before = places(page)
    page.click("#r12c5", delay=20)
    press(page, "3")
    assert looks(page).split().count("3") == 1
    press(page, "0")
    press(page, "8")
    expect(message(page).get_by_role("alert")).to_contain_text("r12c7")
    assert is_in_sight(message(page).get_by_role("alert"))
    assert "r12c7" in marked(page, "clash")
    assert places(page) == before
    press(page, "Undo")
    looks(page)
    page.hover("#r11c6")
    expect(page.locator(".pointed")).to_contain_text("r11c6 is safe. The 0 at r12c6")
    assert marked(page, "lit") == ["r12c6"]
    assert is_in_sight(message(page).locator(".verdict:not(:empty)"))
    assert places(page) == before
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def test_a_hint_scrolls_to_its_cells_and_outlasts_the_flag_that_follows(page):
    page.goto(address([*["H" * 60] * 39, "H" * 56 + "H121"], 300, "&spoiler-free=true"))
    assert set(looks(page).split()) == {"hidden", "1", "2"}
    expect(message(page)).to_contain_text("No guess is needed")
    press(page, "Hint")
    expect(page.locator(".hints li")).to_contain_text(["Look at r39c5"])
    assert marked(page, "told-safe") == marked(page, "told-mine") == []
    assert is_in_sight(page.locator(".hinted").first)
    assert is_in_sight(page.locator(".board > :last-child > .ruler"))
    before = places(page)
    page.click("#r38c57", button="right")
    assert "flag" in looks(page)
    expect(page.locator(".hints li")).to_have_count(1)
    while page.locator(".next-step").inner_text() == "Next hint":
        press(page, "Next hint")
        assert is_in_sight(page.locator(".hints li").last)
    assert marked(page, "told-safe")
    assert places(page)[-1] == before[-1]


def test_each_step_of_a_proof_lights_its_own_cells(laptop):
    rows = ["HHHHH", "H121H"]
    analysis = minesweep.analyze("\n".join(rows), mines=2)
    proof = max(analysis.proofs, key=lambda proof: len(proof.steps))
    assert len(proof.steps) > 1
    laptop.goto(address(rows, 2))
    looks(laptop)
    laptop.click("#r{}c{}".format(*(proof.safe + proof.certain_mines)[0]))
    for step in proof.steps:
        laptop.click(".next-step")
        expect(laptop.locator(".hints [aria-current]")).to_have_text(step.text)
        assert marked(laptop, "hinted") == [f"r{row}c{col}" for row, col in sorted(step.clues)]
        assert marked(laptop, "spoken") == [f"r{row}c{col}" for row, col in sorted(step.cells)]
    expect(laptop.locator(".next-step")).to_have_text("That is all")


def test_the_odds_come_first_and_the_chances_of_winning_are_filled_in(laptop):
    game = minesweep.deal("intermediate", trial=4)
    game.play("safest", until="guess")
    with held(laptop, "explain", when=lambda body: "rollouts" not in body) as wait:
        laptop.goto(address(view_rows(game.view), 40))
        wait()
        assert "odds" in looks(laptop)
        expect(laptop.locator(".details tbody tr").first).to_contain_text("…")
        assert not re.search(r"\d{3}(,\d{3}){4}", laptop.locator(".details").inner_text())
    best = minesweep.analyze(game).to_dict()["moves"][0]
    assert "±" in best["win_chance_text"]
    expect(laptop.locator(".details tbody tr").first).to_contain_text(best["win_chance_text"])
    assert marked(laptop, "best") == ["r{}c{}".format(*best["cell"])]


def test_the_keys_reach_the_board_after_any_control_and_edit_the_cell_that_is_meant(page):
    page.goto(address(["HHH", "HHH"], 2))
    looks(page)
    page.keyboard.type("121\n")
    assert (looks(page), marked(page, "cursor")) == ("1 2 1 mine safe mine", ["r1c0"])
    page.click("#r0c1", button="right")
    assert board(page) == "121-HHH"
    page.keyboard.press("Control+z")
    assert (board(page), marked(page, "cursor")) == ("12H-HHH", ["r0c2"])
    page.keyboard.press("Control+y")
    assert (board(page), marked(page, "cursor")) == ("121-HHH", ["r1c0"])
    page.keyboard.type("f2f")
    page.keyboard.press("Backspace")
    assert board(page) == "121-F2H"

    press(page, "Clear")
    page.keyboard.type(" 1")
    assert board(page) == "H1H-HHH"
    page.get_by_label("Spoiler-free").check()
    page.keyboard.type(" 2")
    expect(page.get_by_label("Spoiler-free")).to_be_checked()
    assert board(page) == "H1H-2HH"
    page.get_by_label("Spoiler-free").focus()
    paste(page, "3x1x1\nH1H\n")
    expect(message(page)).to_contain_text("A guess is forced")
    assert looks(page) == "hidden 1 hidden"

    page.get_by_label("Height").fill("2")
    page.keyboard.press("Enter")
    page.drag_and_drop("#r1c0", "#r1c1")
    press(page, "1")
    assert board(page) == "H1H-11H"


def test_the_tab_back_reload_and_a_change_of_size_lose_nothing(page):
    page.goto(address(["HHH", "HHH"], 2))
    looks(page)
    start = page.evaluate("navigation.currentEntry.key")
    page.keyboard.type("121")
    page.click("#tab-analyse")
    assert looks(page) == "1 2 1 mine safe mine"
    for width in "13":
        page.get_by_label("Width").fill(width)
        page.get_by_label("Width").blur()
    page.reload()
    assert looks(page) == "1 2 1 mine safe mine"
    for _ in range(3):
        press(page, "Undo")
    assert board(page) == "12H-HHH"

    page.get_by_label("Spoiler-free").check()
    page.wait_for_url(re.compile("12H.*spoiler-free"))
    page.evaluate("key => void navigation.traverseTo(key)", start)  # Back, however many steps that was
    expect(page.locator("#r0c0")).to_have_attribute("data-look", "hidden")
    assert set(looks(page).split()) == {"hidden"}
    expect(page.get_by_label("Spoiler-free")).to_be_checked()
    press(page, "Redo")
    assert board(page) == "1HH-HHH"


def test_a_reload_straight_after_quick_edits_loses_none_of_them(laptop):
    laptop.goto(address(["HHH", "HHH"], 2))
    looks(laptop)
    # The address catches up with the typing only once the reload has begun.
    laptop.evaluate("""() => {
        performance.now = () => 0;
        window.setTimeout = (call, _, ...given) => addEventListener("pagehide", () => call(...given), true);
    }""")
    laptop.keyboard.type("121")
    assert "121" not in laptop.url
    laptop.reload()
    assert looks(laptop) == "1 2 1 mine safe mine"


def test_a_late_answer_is_never_drawn_and_the_analysis_resumes_after_an_outage(phone):
    phone.goto(address(["HHHHH"], 1))
    looks(phone)
    with held(phone, "explain", when=lambda body: body["rows"] == ["1HHHH"]) as wait:
        phone.keyboard.press("1")
        wait()
        expect(phone.locator("[data-look=odds]")).to_have_count(0)
        phone.keyboard.press("Backspace")
        phone.keyboard.type("  1")
        assert looks(phone) == "safe odds 1 odds safe"
    with outage(phone):
        phone.keyboard.press("0")
        expect(message(phone)).to_contain_text("The server does not answer")
    assert looks(phone) == "safe mine 1 0 safe"
    expect(message(phone).get_by_role("alert")).to_be_empty()


def test_import_reads_what_it_shows_and_keeps_the_mine_count(phone):
    phone.goto(address(["HHH", "HHH"], 2))
    looks(phone)
    paste(phone, "121\nHHH")
    expect(phone.locator("#r1c1")).to_have_attribute("data-look", "safe")
    phone.get_by_label("Mines").fill("1")
    phone.get_by_label("Mines").blur()
    phone.get_by_label("Mines").focus()
    paste(phone, "1H\nHH")
    expect(phone.get_by_role("gridcell")).to_have_count(4)
    assert looks(phone) == "1 odds odds odds"

    paste(phone, "*..\n...\n..*")
    alert, text = phone.get_by_role("dialog").get_by_role("alert"), phone.get_by_label("The board, as text")
    expect(alert).to_contain_text("“First click”")
    assert "--" not in alert.inner_text()
    expect(text).to_have_value("*..\n...\n..*")
    file = FORMATS / "notepad-utf16.txt"
    for _ in range(2):
        with phone.expect_file_chooser() as chooser:
            phone.get_by_label("Or a file").click()
        chooser.value.set_files(file)
        expect(phone.get_by_role("gridcell")).to_have_count(minesweep.analyze(file).view.size)
        press(phone, "Undo")
        press(phone, "Import…")
        expect(text).to_have_value("")
    text.fill("\n".join(["1" + "H" * 8, *["H" * 9] * 8]))
    press(phone, "Read")
    press(phone, "Use the usual 10")
    assert looks(phone).startswith("1 odds")


def test_a_board_goes_out_as_text_file_and_picture_and_the_picture_can_be_spoiler_free(laptop):
    def saved(name):
        with laptop.expect_download() as download:
            press(laptop, name)
        return download.value.path().read_bytes()

    def shows_safe_cells(png):
        return (np.array(Image.open(io.BytesIO(png)).convert("RGB")) == (0x00, 0x72, 0xB2)).all(-1).any()

    laptop.goto(address(["HF1HH"], 1))
    press(laptop, "Copy as text")
    assert laptop.evaluate("navigator.clipboard.readText()") == "5x1x1\nHF1HH\n"
    assert saved("Save .mine") == b"5x1x1\nHF1HH\n"
    assert shows_safe_cells(saved("Save picture"))
    laptop.get_by_label("Spoiler-free").check()
    assert not shows_safe_cells(saved("Save picture"))


def test_a_proven_mine_is_far_darker_than_high_odds(laptop):
    laptop.goto(address(["1HHHHH", "11HH7H", "HHHHHH"], 8))
    looks(laptop)
    shots = (laptop.locator(f"[data-look={look}]").first.screenshot() for look in ("mine", "odds"))
    mine, high_odds = (np.median(Image.open(io.BytesIO(shot)).convert("L")) for shot in shots)
    assert mine + 60 < high_odds


def test_the_notice_that_the_engine_is_starting_moves_nothing_when_it_goes(phone):
    phone.route("**/api/status", lambda route: route.fulfill(json={"ready": False}))
    phone.goto("./#analyse")
    expect(phone.locator("#engine")).to_be_visible()
    before = places(phone)
    phone.unroute("**/api/status")
    expect(phone.locator("#engine")).to_be_hidden()
    assert places(phone) == before
