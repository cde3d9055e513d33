"""Tables for LaTeX, and figures in a user's own style. Nothing here needs TeX itself."""

import io
import re

import matplotlib
import pyarrow as pa
import pytest
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

import minesweep
from minesweep.present import fields, style, tex
from minesweep.present.own_style import hand_over
from minesweep.present.sheet import Display, Sheet
from runs import summary

SWEEP = "experiment=games", "board=6x6", "mines=3,4,5,6", "solver=naive,safest", "workers=0"


@pytest.fixture
def out(tmp_path, no_figures):
    return minesweep.run(*SWEEP, "trials=30", f"out={tmp_path / 'run'}").path


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("minesweep.runs.runner._write_report", lambda folder: None)
        return minesweep.run(*SWEEP, "trials=30", out=tmp_path_factory.mktemp("run")).path


def body(path):
    rows = re.search(r"\\midrule\n(.*)\n\\bottomrule", path.read_text("utf-8"), re.DOTALL)[1]
    return [row.removesuffix(r" \\").split(" & ") for row in rows.splitlines()]


def test_tables_are_written_when_asked_and_then_follow_the_results(out, succeeds):
    assert not list(out.glob("summary/*.tex"))
    succeeds("report", out, "--tables", "tex")
    assert {"games", "comparisons"} <= {path.stem for path in out.glob("summary/*.tex")}
    edited = out / "summary" / "comparisons.tex"
    edited.write_text("my own")
    minesweep.run(*SWEEP, "trials=40", f"out={out}")
    for cells, row in zip(body(out / "summary/games.tex"), summary(out, "games").itertuples(), strict=True):
        rate = f"{100 * row.win_rate:.2f} [{100 * row.win_rate_low:.2f}, {100 * row.win_rate_high:.2f}]"
        assert cells[:5] == [row.board, f"{100 * row.density:.1f}", row.solver, "40", rate]
    assert edited.read_text() == "my own"
    succeeds("verify", out)


def test_a_datasets_tables_are_written_too(out, succeeds, tmp_path):
    succeeds("publish", out, "--to", tmp_path / "dataset")
    succeeds("report", tmp_path / "dataset", "--to", tmp_path / "report", "--tables", "tex")
    assert len(body(tmp_path / "report/summary/games.tex")) == 8


@pytest.mark.parametrize(
    ("text", "written"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("a_b & 5% #1 $x^2$ ~", r"a\_b \& 5\% \#1 \$x\textasciicircum{}2\$ \textasciitilde{}"),
        ("--fast <a|b>", r"-{}-fast \textless{}a\textbar{}b\textgreater{}"),
        ("one\ntwo", r"one\textbackslash{}ntwo"),
        ("e\u0301 ß", "é ß"),
        ("日", r"\ifdefined\Umathcode 日\else[U+65E5]\fi{}"),
    ],
)
def test_users_text_stays_text(text, written):
    assert tex.escape(text) == written


def test_a_table_has_true_minus_signs_and_no_row_that_reads_as_an_argument():
    display = Display(
        "", (fields.words("name", "name"), fields.number("luck-adjusted, %", "gain")), "A 5% note."
    )
    rows = pa.table({"name": ["[a-b]", "*"], "gain": [-1, 2]})
    assert tex.draw(Sheet("", "", display, rows, 10)).splitlines()[1:] == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"name & luck-adjusted, \% \\",
        r"\midrule",
        r"{}[a-b] & $-$1 \\",
        r"{}* & 2 \\",
        r"\bottomrule",
        r"\multicolumn{2}{l}{\footnotesize A 5\% note.} \\",
        r"\end{tabular}",
    ]


def test_a_figure_takes_the_users_size_fonts_and_colours(swept):
    own = {"figure.figsize": (3.3, 2.5), "font.size": 6, "axes.prop_cycle": cycler(color=["red", "green"])}
    with matplotlib.rc_context(own):
        figure = minesweep.figure(swept, "win_rate_by_density")
        assert matplotlib.rcParams["font.size"] == 6
    assert isinstance(figure, Figure)
    assert tuple(figure.get_size_inches()) == (3.3, 2.5)
    [panel] = figure.axes
    assert panel.xaxis.label.get_fontsize() == 6
    assert [line.get_color() for line in panel.lines] == ["red", "green"]
    rates = summary(swept, "games").query("solver == 'safest'")["adjusted_win_rate"]
    assert list(panel.lines[1].get_ydata()) == list(rates)
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_an_unknown_figure_is_refused_with_those_that_there_are(swept):
    with pytest.raises(minesweep.InputError, match=r"Did you mean win_rate_by_density.*losses"):
        minesweep.figure(swept, "win_rate_by_densty")


def named_figure(name):
    figure, [panel] = style.panels(1, 1)
    panel.set_yticks([0], [name])
    panel.set_title(name)
    style.as_percent(panel.xaxis)
    return hand_over(figure), panel


def test_a_name_in_a_figure_is_not_read_as_maths():
    figure, _ = named_figure("$x^{$")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg := io.StringIO(), format="svg")
    assert svg.getvalue().count(">$x^{$<") == 2


def test_a_figure_that_tex_will_set_has_its_words_escaped():
    with matplotlib.rc_context({"text.usetex": True}):
        _, panel = named_figure("my_solver")
        ticks = panel.xaxis.get_major_formatter()(0.2), panel.yaxis.get_major_formatter()(0)
    assert (panel.get_title(), *ticks) == (r"my\_solver", r"20\%", r"my\_solver")


@pytest.mark.parametrize(("experiment", "is_printed"), [("papers", True), ("first_click", False)])
def test_the_reproduction_is_printed_only_by_the_experiment_that_asks(
    succeeds, tmp_path, no_report, experiment, is_printed
):
    command = "board=beginner", "trials=20", "exhaustive_limit=100", "workers=0", f"out={tmp_path / 'run'}"
    printed = succeeds("run", f"experiment={experiment}", *command)
    assert len(summary(tmp_path / "run", "reproduction"))
    assert ("reproduction" in printed.splitlines()) == is_printed
