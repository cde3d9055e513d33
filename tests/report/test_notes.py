"""The notes under printed tables."""

import pytest

from minesweep.present.fields import EXACT


@pytest.mark.parametrize(("trials", "is_exact"), [("all", True), ("20", False)])
def test_notes_explain_only_what_is_shown(in_tmp, no_report, succeeds, trials, is_exact):
    out = succeeds("run", "experiment=games", "board=3x3/2", f"trials={trials}", "workers=0")
    assert out.count(EXACT) == is_exact
    assert "Ranked by" not in out


def test_standings_say_what_decides_them(in_tmp, no_report, succeeds):
    out = succeeds("run", "experiment=games", "board=3x3/2", "solver=naive,safest", "trials=20", "workers=0")
    assert out.splitlines()[2].startswith("  Ranked by luck-adjusted win rate. = marks a tie")
