from pathlib import Path

import numpy as np
import pytest

import minesweep
from minesweep.kinds.no_guess import search
from runs import summary

SWEEP = ("experiment=no_guess", "board=beginner", "trials=25")


def test_the_boards_asked_for_can_be_saved_and_are_won_without_a_guess(run):
    out = run(*SWEEP, "logic=subset", "method=uniform,repair", "mines=18")
    boards, counts = (minesweep.load(out, table) for table in ("no_guess", "no_guess_counts"))
    assert boards.groupby("method")["trial"].agg(list).tolist() == [[*range(25)]] * 2
    assert counts[["single", "subset", "exact"]].sum().to_dict() == {
        level: (boards.logic_needed == level).sum() for level in ("single", "subset", "exact")
    }
    for row in boards.itertuples():
        minesweep.Game(row.layout, row.click).save("board.mbf")
        game = minesweep.Game(Path("board.mbf"), row.click)
        moves = game.play("safest", logic=row.logic_needed)
        assert (game.won, game.three_bv, np.any([move.guess for move in moves])) == (
            True,
            row.three_bv,
            False,
        )
        assert row.logic_needed != "exact"


def test_repair_is_labelled_as_not_uniform(cli, no_report):
    assert "repair (not uniform)" in cli("run", *SWEEP, "method=repair", "workers=0")[1]


def test_boards_that_are_too_rare_are_refused_and_the_others_kept(cli, no_report, monkeypatch):
    monkeypatch.setattr(search, "PILOT_STEPS", 10**7)
    status, _, err = cli("run", *SWEEP, "mines=10,40", "workers=0", "out=out")
    assert status == 2
    assert all(words in err.splitlines()[-1] for words in ("board=9x9/40", "too rare", "method=repair"))
    assert summary("out", "no_guess_counts")[["mines", "trials"]].values.tolist() == [[10, 25]]


@pytest.mark.parametrize("setting", ["trials=all", "convention=relocate", "method=magic", "solver=best"])
def test_a_setting_with_no_meaning_is_refused(run, setting):
    with pytest.raises(minesweep.InputError, match=setting.partition("=")[0]):
        run(*SWEEP, setting)
