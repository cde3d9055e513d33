"""The Review screen."""

import re
import time

from playwright.sync_api import expect

from browsing import is_in_sight, looks, marked, message, outage, places, press, send_file
from replays import WON, write


def test_a_needless_guess_is_priced_after_an_outage_in_plain_words_and_opens_in_the_analyser(page):
    with outage(page, "review/price"):
        page.goto("./#review?layout=*...&clicks=0-1-0-0")
        expect(message(page)).to_contain_text("The server does not answer")
        before = places(page)
    expect(page.locator(".details")).to_contain_text("gave up 50.0 points. Luck: the board took 50 points.")
    expect(message(page)).to_have_text(
        re.compile(
            r"^Move 1: r0c0 had a risk of 50.0%, and hit a mine. No guess was needed. "
            r"The solver fast opens r0c3. Playing r0c0 instead cost 50.0 points."
        )
    )
    assert is_in_sight(message(page).locator("strong"))
    expect(page.locator(".mistakes li")).to_contain_text(["50.0 points, in 1 guess."])
    assert (marked(page, "best"), marked(page, "rival")) == (["r0c0"], ["r0c3"])
    assert looks(page) == "odds 1 odds safe"
    while page.locator(".next-step").inner_text() != "That is all":
        page.click(".next-step")
    assert marked(page, "told-safe") == ["r0c3"]
    page.keyboard.press("ArrowRight")
    assert looks(page) == "hit 1 hidden hidden"
    assert places(page) == before
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    page.get_by_title("The action before").click()
    page.get_by_role("link", name="Open in the analyser").click()
    page.wait_for_url(re.compile("#analyse.board=H1HH&mines=1"))


def test_an_address_that_holds_no_game_says_so(laptop):
    laptop.goto("./#review?layout=*..-.&clicks=0")
    expect(laptop.get_by_role("alert")).to_have_text(re.compile("^This address holds no whole game"))


def test_a_dropped_replay_is_played_back_with_its_flags_to_each_guess_without_the_server(phone, tmp_path):
    replay = write(tmp_path / "won.evf", WON).read_bytes()
    phone.goto("./#review")
    phone.get_by_role("button", name="Open a replay…").wait_for()
    send_file(phone, "drop", "cut.evf", replay[:40])
    expect(phone.get_by_role("alert")).to_contain_text("cut.evf")
    send_file(phone, "drop", "won.evf", replay)
    expect(phone.locator("h1")).to_have_text("won.evf")
    expect(phone.locator(".details")).to_contain_text("Luck:")

    with outage(phone) as asked:
        press(phone, "Play")
        expect(message(phone)).to_contain_text("Move 1: r3c2 had a risk of")
        expect(phone.locator(".playing")).to_have_text("Play")
        assert "safe" in looks(phone)
        assert phone.locator("#r3c3").inner_text().startswith("⚑")
        for _ in range(3):
            phone.get_by_title("The next action").click()
        assert looks(phone).split().count("flag") == 2
        phone.keyboard.press("Space")
        expect(message(phone)).to_have_text("The game was won.", use_inner_text=True)
    assert asked == []


def test_a_game_is_played_back_no_faster_than_it_was_played(laptop):
    laptop.goto("./#review?layout=..*..&clicks=0-0-f0-2-0-4&times=0_0.3_0.6&move=0")
    expect(laptop.locator(".details")).to_contain_text("Won in 0.60 s. 3BV 2, at 3.33 3BV/s.")
    began = time.monotonic()
    press(laptop, "Play")
    expect(message(laptop)).to_contain_text("The game was won.")
    assert time.monotonic() - began > 0.59
