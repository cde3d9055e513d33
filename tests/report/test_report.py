import base64
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import minesweep
from minesweep.kinds.games.kind import Games
from minesweep.present import captions, page, style
from minesweep.present.results import Results
from minesweep.runs import report
from minesweep.runs.report import plots, sheets
from runs import raising

MARKUP = '_<script>alert("$x^{$")</script> & 日本'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


@pytest.fixture
def sweep(tmp_path, monkeypatch):
    """Run a small sweep without its report, and return the summary files."""
    monkeypatch.setattr(report, "write_report", lambda folder: None)

    def run(*overrides):
        folder = minesweep.run(*overrides, "workers=0", f"out={tmp_path / 'run'}").path
        return {file.stem: file for file in (folder / "summary").glob("*.parquet")}

    return run


def drawn(files):
    with style.house_style():
        return {plot.name: plot for plot in plots(Results(files))}


def test_a_run_writes_a_page_that_needs_nothing_else_and_report_rebuilds_it(cli, tmp_path):
    games = ("experiment=games", "board=beginner", "convention=safe", "click=corner", "logic=single,exact")
    run = minesweep.run(*games, "solver=naive", "trials=200", "workers=0", f"out={tmp_path / 'run'}")
    html = (run.path / "report.html").read_text(encoding="utf-8")
    parsed = Page(html)
    pictures = [link.removeprefix("data:image/png;base64,") for link in parsed.links if link[0] != "#"]
    names = "win_rate", "losses", "comparisons"
    figures = [(run.path / "figures" / f"{name}.png").read_bytes() for name in names]
    assert list(map(base64.b64decode, pictures)) == figures
    for row in run.tables["games"].itertuples():
        ends = f"[{100 * row.win_rate_low:.2f}, {100 * row.win_rate_high:.2f}]"
        assert f"{100 * row.win_rate:.2f} {ends}" in parsed.texts
        assert any(text.startswith(f"{100 * row.adjusted_win_rate:.2f} [") for text in parsed.texts)

    (run.path / "summary" / "games.parquet").unlink()
    (run.path / "report.html").write_text('<figure id="figure-old">')
    for name in ("old.png", "mine.png"):
        (run.path / "figures" / name).touch()
    assert cli("report", run.path, "--figures", "pdf")[0] == 0
    assert (run.path / "report.html").read_text(encoding="utf-8") == html
    left = {file.name for file in (run.path / "figures").iterdir()}
    assert left == {"mine.png", *(f"{name}.{ending}" for name in names for ending in ("png", "svg", "pdf"))}


def test_a_folder_that_is_no_run_is_left_alone(cli, tmp_path):
    assert cli("report", tmp_path)[0] == 2
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        (
            ["experiment=density", "board=6x6"],
            [
                "win_rate_by_density",
                "no_guess_rate_by_density",
                "losses",
                "opening_by_density",
                "opening_sizes",
            ],
        ),
        (
            ["experiment=click_map", "board=4x3/2"],
            ["win_rate_by_click", "losses", "opening_by_click", "opening_sizes"],
        ),
        (["experiment=click_map", "board=1x1/0"], ["win_rate", "opening", "opening_sizes"]),
        (
            ["experiment=games", "board=10x5,10x10,20x10,20x20", "density=0.1"],
            ["win_rate_by_size", "no_guess_rate_by_size", "losses"],
        ),
        (
            ["experiment=phase", "board=6x6,8x8", "density=range(0.06,0.33,0.04)"],
            ["phase", "win_rate_by_density", "no_guess_rate_by_density", "losses"],
        ),
        (
            ["experiment=games", "board=5x5/4", "solver=safest", "solver.safest.node_budget=10,100,1000"],
            ["win_rate_by_parameter_node_budget", "losses", "comparisons"],
        ),
    ],
)
def test_figures_suit_the_sweep_and_label_their_axes(sweep, overrides, expected):
    figures = drawn(sweep(*overrides, "trials=20"))
    assert list(figures) == expected
    for plot in figures.values():
        panel = plot.figure.axes[0]
        assert panel.get_xlabel() or plot.figure.get_supxlabel()
        assert panel.get_ylabel() or plot.figure.get_supylabel() or panel.get_yticklabels()[0].get_text()


def test_a_heat_map_puts_each_click_on_its_cell(sweep):
    files = sweep("experiment=click_map", "board=5x2/2", "trials=50")
    expected = pd.read_parquet(files["first_click"]).pivot(
        index="click_row", columns="click_col", values="mean_opened"
    )
    (image,) = drawn(files)["opening_by_click"].figure.axes[0].images
    np.testing.assert_array_equal(image.get_array(), expected)


def test_a_band_is_the_stored_interval(sweep):
    files = sweep("experiment=density", "board=6x6", "convention=safe", "trials=30")
    games = pd.read_parquet(files["games"])
    (band,) = drawn(files)["win_rate_by_density"].figure.axes[0].collections
    corners = {
        tuple(corner)
        for end in ("low", "high")
        for corner in games[["density", f"adjusted_win_rate_{end}"]].to_numpy()
    }
    assert set(map(tuple, band.get_paths()[0].vertices)) == corners


def test_the_distribution_passes_through_the_share_that_opens_twenty(sweep):
    files = sweep("experiment=first_click", "board=beginner", "convention=safe", "click=edge", "trials=500")
    (line,) = drawn(files)["opening_sizes"].figure.axes[0].lines
    opened, share = line.get_data()
    assert share[np.searchsorted(opened, 20)] == pd.read_parquet(files["first_click"])["p_open_20"].item()


def test_the_fifty_fifty_is_ringed_where_its_curve_is_even(sweep):
    files = sweep("experiment=fifty_fifty", "unknown=12", "mines=6")
    lines = {line.get_label(): line for line in drawn(files)["fifty_fifty"].figure.axes[0].lines}
    assert lines["U = 2M − 3"].get_xydata().tolist() == [[9, 0.5]]
    assert [9, 0.5] in lines["M = 6"].get_xydata().tolist()


def test_users_text_stays_text(sweep):
    files = sweep("experiment=games", "board=5x5/4", "logic=single,exact", "solver=safest", "trials=20")
    pd.read_parquet(files["games"]).assign(solver=MARKUP).to_parquet(files["games"])
    results = Results(files)
    with style.house_style():
        pictures = [page.Picture(p.name, p.table, MARKUP, MARKUP, p.render()) for p in plots(results)]
    heading = page.Heading(MARKUP, {MARKUP: MARKUP}, [MARKUP])
    parsed = Page(page.render(heading, sheets(results, 10), pictures))
    assert "script" not in parsed.tags
    assert f"{MARKUP} (single)" in parsed.texts


def test_a_large_sweep_says_what_it_leaves_out(sweep):
    files = sweep(
        "experiment=first_click",
        "board=5x5/3",
        "convention=safe",
        "click=edge",
        "seed=range(0,40)",
        "trials=5",
    )
    assert "Shown: 24 of 40 points" in drawn(files)["opening"].caption
    html = page.render(page.Heading("", {}, []), sheets(Results(files), 30), [])
    assert len(re.findall("<tr>", html)) == 1 + 30
    assert "The first 30 of 40 rows" in html


def test_solvers_are_named_by_what_tells_them_apart():
    points = pd.DataFrame(
        [
            ("safest", "1", '{"depth": 1}', "exact"),
            ("best", "3", '{"depth": 2, "width": 5}', "exact"),
            ("best", "3", '{"depth": 3, "width": 5}', "exact"),
            ("bot", "a", "{}", "exact"),
            ("bot", "b", "{}", "exact"),
        ],
        columns=["solver", "solver_version", "solver_params", "logic"],
    )
    described = captions.describe(points.assign(rows=9, cols=9, seed=0))
    assert list(described["_player"]) == ["safest", "best depth=2", "best depth=3", "bot@a", "bot@b"]


def test_part_of_an_exhaustive_count_has_no_rate_and_cannot_be_published(cli, tmp_path, monkeypatch):
    failing = raising(RuntimeError("no further"), lambda point, start, stop: stop > 10)
    command = ("run", "experiment=games", "board=4x4/2", "trials=all", "workers=0", f"out={tmp_path}")
    with monkeypatch.context() as patch:
        patch.setattr(Games, "compute", failing)
        _, _, err = cli(*command)
    assert "have no rates yet" in err
    (row,) = pd.read_parquet(tmp_path / "summary/games.parquet").itertuples()
    assert row.trials > 0
    assert pd.isna([row.win_rate, row.adjusted_win_rate, row.mean_guesses]).all()
    assert cli("publish", tmp_path, "--to", tmp_path / "dataset")[0] == 2
    assert "have no rates yet" in (tmp_path / "report.html").read_text("utf-8")
    _, _, err = cli(*command)
    assert "have no rates yet" not in err + (tmp_path / "report.html").read_text("utf-8")


def test_figures_hold_twenty_solvers_by_their_adjusted_rates_and_keep_the_asked_density(tmp_path, no_report):
    sweep = {"experiment": "games", "board": "7x6", "trials": 20, "workers": 0, "out": tmp_path}
    minesweep.run(**sweep, solver={"safest": {"node_budget": list(range(1000, 1020))}}, density=0.2)
    run = minesweep.run(**sweep, solver={"safest": {"node_budget": 1000}}, mines=8)
    games = run.tables["games"]
    assert (set(games["asked_density"]), set(games["density"])) == ({0.2}, {8 / 42})
    figures = drawn({path.stem: path for path in tmp_path.glob("summary/*.parquet")})
    assert len(figures["losses"].figure.axes) == 20
    assert len(figures["comparisons"].figure.axes[0].get_yticklabels()) == 20
    (curve,) = figures["win_rate_by_parameter_node_budget"].figure.axes[0].lines
    assert list(curve.get_ydata()) == games["adjusted_win_rate"].tolist() != games["win_rate"].tolist()
