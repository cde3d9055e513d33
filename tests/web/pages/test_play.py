"""The Play screen. Every game is dealt from one seed."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

import minesweep
from browsing import held, is_in_sight, looks, marked, message, outage, places, press
from minesweep_engine.game.rules import Board

SEED = 1


@pytest.fixture
def page(page):
    def deal_from_the_seed(route):
        body = route.request.post_data_json
        body["deal"].setdefault("seed", f"{SEED:015x}")
        route.continue_(post_data=json.dumps(body))

    page.route("**/api/game/open", deal_from_the_seed)
    page.goto("./#play")
    return page


def dealt(convention="opening"):
    return minesweep.deal("beginner", convention=convention, click="r4c4", seed=SEED)


def open_cell(page, game, cell):
    page.click("#r{}c{}".format(*cell))
    if game.view[cell] < 0:
        game.open(*cell)
    expect(page.locator("#r{}c{}".format(*cell))).not_to_have_attribute("data-look", "hidden")


def chords_in(game, flags):
    """Yield each number that has all its flags, with the hidden cells that a click on it opens."""
    for clue in np.ndindex(9, 9):
        hidden = {cell for cell in Board(9, 9, 10).neighbours(clue) if game.view[cell] < 0}
        if game.view[clue] == len(hidden & flags) and hidden - flags:
            yield clue, sorted(hidden - flags)


def open_looks(page):
    return [int(look) if look.isdigit() else -1 for look in looks(page).split()]


def test_a_game_is_won_with_flags_and_chords_while_nothing_moves_and_then_reviewed(page):
    game, before = dealt(), places(page)
    page.click("#r4c5", button="right")  # the opening will sweep this flag away
    open_cell(page, game, (4, 4))
    page.evaluate("const now = Date.now; Date.now = () => now() + 1e8")
    expect(page.locator(".counters")).to_contain_text(" 100")
    press(page, "Hint")
    press(page, "Next hint")
    assert is_in_sight(page.locator(".hints li").nth(1))
    assert places(page) == before
    flags, chords = set(), []
    while not game.won:
        analysis = minesweep.analyze(game)
        for row, col in set(analysis.certain_mines) - flags:
            page.click(f"#r{row}c{col}", button="right")
            flags.add((row, col))
        expect(page.locator(".counters")).to_contain_text(f"Mines left: {10 - len(flags)}")
        expect(page.locator(".hints li")).to_have_count(0 if chords else 2)
        chord = next(chords_in(game, flags), None)
        clicked, cells = chord or (analysis.safe[0], analysis.safe[:1])
        page.click("#r{}c{}".format(*clicked))
        expect(page.locator("#r{}c{}".format(*cells[0]))).not_to_have_attribute("data-look", "hidden")
        for cell in cells:
            if game.view[cell] < 0:
                game.open(*cell)
        assert open_looks(page) == game.view.ravel().tolist()
        chords.append(chord)
    assert any(chords)
    assert is_in_sight(message(page).get_by_text("You won"))
    assert places(page) == before

    page.click("#tab-review")
    expect(page.locator(".details")).to_contain_text("logic alone won this game")
    expect(page.locator(".details")).to_contain_text(f"3BV {game.three_bv}")
    assert "Luck" not in page.locator(".details").inner_text()


def test_clicks_before_the_deal_are_dropped_and_no_game_is_dropped_without_asking(page):
    game = dealt()
    mine = next(zip(*game.layout.nonzero(), strict=True))
    with held(page, "game/open") as wait:
        page.click("#r4c4")
        wait()
        page.click("#r{}c{}".format(*mine))
    assert open_looks(page) == game.view.ravel().tolist()

    for give_up in (
        lambda: page.keyboard.press("n"),
        lambda: page.get_by_label("Needs no guess").click(),
        lambda: page.locator(".settings select").first.select_option("expert"),
    ):
        page.once("dialog", lambda dialog: dialog.dismiss())
        with page.expect_event("dialog"):
            give_up()
    assert open_looks(page) == game.view.ravel().tolist()
    expect(page.get_by_label("Needs no guess")).not_to_be_checked()
    expect(page.get_by_label("Width")).to_have_value("9")

    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "New game")
    assert set(looks(page).split()) == {"hidden"}
    page.keyboard.press("Space")
    assert "0" in looks(page)


def test_a_game_outlasts_an_outage_and_a_reload_and_its_odds_stay_estimates_under_relocate(page):
    game = dealt("relocate")
    page.get_by_label("The first click").select_option("relocate")
    open_cell(page, game, (4, 4))
    mine = next(zip(*game.layout.nonzero(), strict=True))
    with outage(page):
        page.click("#r{}c{}".format(*mine))
        expect(message(page)).to_contain_text("Nothing is lost")
        assert is_in_sight(message(page).get_by_role("alert"))
    page.reload()
    assert open_looks(page) == game.view.ravel().tolist()

    page.get_by_role("link", name="Analyse this position").click()
    expect(page.locator(".keypad")).to_be_visible()
    assert "estimate" in looks(page)
    assert "odds" not in looks(page)
    page.click("#tab-play")
    expect(page.locator(".counters")).to_be_visible()
    open_cell(page, game, mine)
    assert is_in_sight(message(page).get_by_text("You hit a mine"))

    page.click("#tab-review")
    expect(message(page)).to_contain_text("and hit a mine")
    assert marked(page, "best") == ["r{}c{}".format(*mine)]
    page.get_by_role("link", name="Open in the analyser").click()
    expect(page.locator(".keypad")).to_be_visible()
    assert "estimate" in looks(page)
