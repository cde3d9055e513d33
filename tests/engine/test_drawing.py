from collections import Counter

import numpy as np
from scipy.stats import chi2

from engine import naive
from minesweep_engine.game.rules import NODE_BUDGET, Logic
from minesweep_engine.inference.assessment import survey_of
from minesweep_engine.inference.drawing import Drawing, begin_drawing, draw_layout


def test_every_layout_that_fits_is_drawn_equally_often():
    rng, spread, freedom, each = np.random.default_rng(0), 0.0, 0, 20
    while freedom < 3000:
        view, mines = naive.random_position(rng, most_hidden=14)
        fitting = {frozenset(cells) for cells in naive.layouts(view, mines)}
        if len(fitting) > 100:
            continue
        count = survey_of(view, mines, Logic.EXACT, NODE_BUDGET).count
        drawing, drawn = Drawing(count, seed=freedom), Counter()
        begin_drawing(drawing)
        for _ in range(each * len(fitting)):
            draw_layout(drawing)
            drawn[frozenset(naive.cells_of(count.position.grid(drawing.mined)))] += 1
        assert set(drawn) == fitting
        spread += sum((times - each) ** 2 / each for times in drawn.values())
        freedom += len(fitting) - 1
    assert 0.001 < chi2.cdf(spread, freedom) < 0.999
