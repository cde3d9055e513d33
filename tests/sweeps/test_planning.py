"""From the command line and YAML to points."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.config_files import BUILT_IN_CONF
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.overrides import Overrides
from minesweep.runs.plan.sweeps import split
from runs import MINESWEEP

MINE = """\
# @package _global_
seed: 7                  # keys here are defaults for every part
parts:
  wins:
    kind: games
    board: [beginner, expert]
    solver: [safest, best]
    trials: 1e5
    cases:
      - {convention: safe, click: corner}
      - {convention: opening, click: r3c3}
  odds:
    kind: fifty_fifty
    cases: [{unknown: 78, mines: 10}, {unknown: 12, mines: 11}]
"""


def plan(*arguments):
    return expand(resolve(Overrides.parse(arguments)))


def values(requests, *names):
    rows = [request.point.columns for request in requests if names[0] in request.point.columns]
    return [tuple(row[name] for name in names) if names[1:] else row[names[0]] for row in rows]


def save(content, name="conf/experiment/mine.yaml"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return "--config-dir", "conf", "experiment=mine"


@pytest.mark.parametrize(
    "preset", sorted(path.stem for path in (BUILT_IN_CONF / "experiment").glob("*.yaml"))
)
def test_the_printed_config_of_each_preset_is_an_experiment_with_the_same_points(cli, preset):
    Path("mine.py").write_text("def shape(game): return {}")
    given = (f"experiment={preset}", "seed=5", *["measure=mine:shape"] * (preset == "measure"))
    status, printed, _ = cli("run", *given, "--cfg", "job")
    assert status == 0
    assert yaml.safe_load(printed)["out"] == f"outputs/{preset}"
    assert plan(*save(printed)) == plan(*given) != []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("range(0.1,0.4,0.1)", ["0.1", "0.2", "0.3"]),
        ("range(10%, 40%, 10%)", ["0.1", "0.2", "0.3"]),
        ("range(3)", ["0", "1", "2"]),
        ("range(9,5,-2)", ["9", "7"]),
        ("range(start=1,stop=3)", ["1", "2"]),
        ("choice(a,b)", ["a", "b"]),
        ("[a, 30×16/99]", ["a", "30x16/99"]),
        ("5%,10%", ["5%", "10%"]),
        (["1,2", "range(3,5)"], ["1", "2", "3", "4"]),
    ],
)
def test_the_sweep_grammar(text, expected):
    assert split("density", text) == expected


def test_a_programs_command_is_taken_as_typed_and_never_stored():
    typed = "safest,exec:./play --key=s3cret 'a,b' ${HOME},exec:other"
    assert split("solver", typed) == ["safest", "exec:./play --key=s3cret 'a,b' ${HOME}", "exec:other"]
    config = resolve(Overrides.parse(["experiment=games", f"solver={typed}", "out=/é, (x)=1", "cluster=h:1"]))
    assert config.out == Path("/é, (x)=1")
    assert (
        config.overrides.command(private=False) == "minesweep run experiment=games solver=safest,exec:COMMAND"
    )
    assert not any(word in config.to_yaml(private=False) for word in ("s3cret", "other", "(x)", "h:1"))


@pytest.mark.parametrize(
    "spelling",
    [
        "board=30x16/99 click=r8c15 trials=1000000",
        "board=30×16×99 click=center trials=1e6",
        "Board=EXPERT CLICK=Centre convention=SAFE trials=1E6 solver=Safest logic=EXACT",
        "board=30X16 mines=99 click=centre,center,R8C15 trials=1_000_000 -m",
        "board=30x16/1 density=20.6% +click=centre ++trials=1e6 workers=3",
    ],
)
def test_spellings_of_one_point(spelling):
    [request] = plan("experiment=games", *spelling.split())
    assert request.density == (0.206 if "density" in spelling else None)
    assert [replace(request, density=None)] == plan(
        "experiment=games", "board=expert", "click=centre", "trials=1e6"
    )
    assert values([request], "board", "rows", "cols", "click") == [("expert", 16, 30, "centre")]


def test_a_points_identity_never_changes():
    [request] = plan("experiment=first_click", "board=expert", "convention=safe", "click=corner")
    assert request.point.id == "ee7edf0724947f13"


def test_all_that_decides_a_result_is_in_the_identity():
    base = "experiment=games", "board=4x4/3"
    changes = [
        "seed=0",
        "seed=1",
        "mines=2",
        "board=8x2/3",
        "board=2x8/3",
        "click=edge",
        "convention=opening",
    ]
    changes += ["trials=all", "logic=single", "solver=best", "solver.safest.node_budget=7"]
    assert len({plan(*base, change)[0].point.id for change in changes}) == len(changes)
    assert len({plan(*base, same)[0].point.id for same in ("trials=5", "precision=0.1", "keep_rows=no")}) == 1


def test_density_rounds_half_up_in_decimal():
    assert values(plan("experiment=games", "board=10x10", "density=0.125,0.145,0.285"), "mines") == [
        13,
        15,
        29,
    ]


def test_logic_and_parameters_multiply_only_the_solver_that_has_them():
    sweep = "board=expert", "solver=safest,best", "logic=single,subset", "solver.best.node_budget=400,4e3"
    rows = values(plan("experiment=games", *sweep), "solver", "logic", "solver_params")
    assert [row[:2] for row in rows] == [("safest", "single"), ("safest", "subset"), *[("best", "exact")] * 2]
    assert [json.loads(params)["node_budget"] for *_, params in rows[2:]] == [400, 4000]


def test_a_presets_logic_does_not_stop_another_solver():
    assert set(values(plan("solver=best"), "solver", "logic")) == {("best", "exact")}


def test_a_users_file_and_the_command_line_over_it():
    mine = save(MINE)
    assert values(plan(*mine), "convention", "click", "seed") == (
        [("safe", "corner", 7)] * 4 + [("opening", "r3c3", 7)] * 4
    )
    assert [(r.point.columns["unknown"], r.trials) for r in plan(*mine)[8:]] == [(78, 0), (12, 1365)]
    assert set(values(plan(*mine, "click=edge"), "convention", "click")) == {
        ("safe", "edge"),
        ("opening", "edge"),
    }
    assert set(values(plan(*mine, "mines=5"), "mines")) == {5}
    assert set(values(plan(*mine, "parts.odds.mines=5"), "mines")) == {10, 99, 5}
    assert plan(*mine, "exhaustive_limit=1e13")[8].trials == 1_878_392_407_320


def test_general_keys_suit_an_experiment_that_has_no_use_for_them():
    assert plan("experiment=fifty_fifty", "trials=200", "seed=3") == plan("experiment=fifty_fifty")


def test_mines_on_the_command_line_replace_a_files_density():
    assert set(values(plan("experiment=density", "mines=30"), "mines")) == {30}


@pytest.mark.parametrize(
    "content",
    [
        MINE.replace("\n", "\r\n").encode("utf-8-sig"),
        MINE.encode("utf-16"),
        f"# café\n{MINE}".encode("cp1252"),
        MINE.replace("# @package _global_", "---"),
        MINE.replace("seed: 7", "Seed: 007").replace("kind: games", "kind: Games"),
        MINE.replace("[beginner, expert]", "9×9/10, Expert"),
        MINE.replace("[safest, best]", "{safest: , best: }").replace("    ", "\u00a0" * 4),
        MINE.replace("seed: 7", "seed:\u00a07"),
        MINE.replace("1e5", "${_many}") + "_many: 100000\n",
    ],
    ids=range(9),
)
def test_a_file_as_people_save_it_gives_the_same_points(content):
    clean = plan(*save(MINE))
    assert plan(*save(content)) == clean
    assert plan("experiment=conf/experiment/mine.yaml") == clean


def test_a_file_can_build_on_a_preset_and_a_broken_neighbour_does_not_matter():
    save("{{{", "conf/experiment/broken.yaml")
    mine = save("defaults: [games, _self_]\nparts: {wins: {board: 4x4/2}}\n")
    assert plan(*mine) == plan("experiment=games", "board=4x4/2")


def test_the_benchmark_leaves_out_its_exact_parts_for_other_boards_or_fewer_trials():
    def parts(*arguments):
        return set(resolve(Overrides.parse(arguments)).parts)

    exact = {"exact_openings", "patterns", "perfect", "short_of_perfect"}
    sampled = parts("experiment=benchmark", "seed=1", "parts.wins.trials=5") - exact
    assert parts("experiment=benchmark") == sampled | exact
    assert (
        parts("experiment=benchmark", "board=expert") == parts("experiment=benchmark", "trials=9") == sampled
    )
    assert plan(*save("defaults: [benchmark]\nhydra: {sweeper: {params: {board: expert}}}")) == plan(
        "experiment=benchmark", "board=expert"
    )


def test_a_solver_file_sets_parameters_and_the_command_line_wins():
    save("Node_Budget: '123'\n", "conf/solver/safest.yaml")
    sweep = "--config-dir=conf", "experiment=games", "board=expert"
    assert plan(*sweep) == plan(*sweep[1:], "solver.safest.node_budget=123")
    assert "45" in values(plan(*sweep, "solver.safest.node_budget=45"), "solver_params")[0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("experiment=gmaes", ["experiment 'gmaes'", "mean games"]),
        ("experiment=games,papers", ["one experiment"]),
        ("experiment=nowhere.yaml", ["no such file"]),
        ("games", ["KEY=VALUE"]),
        ("trails=5", ["key 'trails'", "mean trials"]),
        ("+typo=1", ["key 'typo'"]),
        ("unknown=5", ["unknown has no meaning"]),
        ("board=expret", ["mean expert"]),
        ("board=30x16", ["no mine count", "30x16/MINES"]),
        ("board=256x4/3", ["board=256x4/3", "1 to 255"]),
        ("board=0x10/1", ["board=0x10/1", "1 to 255"]),
        ("board=3x3/10", ["board=3x3/10", "9 cells"]),
        ("board=3x3/9", ["board=3x3/9", "convention=safe", "at most 8"]),
        ("board=beginner mines=73 convention=opening click=centre", ["mines=73", "at most 72"]),
        ("convention=safest", ["mean safe"]),
        ("click=r9c0", ["click=r9c0", "r8c8"]),
        ("click=3,3", ["click=3,3", "r3c3"]),
        ("density=range(0.3,0.1,0.1)", ["density=", "empty range"]),
        ("mines=range(1,5,0)", ["mines=", "empty range"]),
        ("density=20", ["density=20", "20%"]),
        ("density=nan", ["density=nan"]),
        ("mines=5 density=0.1", ["mines and density"]),
        ("trials=2.5", ["trials=2.5", "whole number"]),
        ("trials=-5", ["trials=-5", "1 or more"]),
        ("trials=0", ["trials=0"]),
        ("trials=1e30", ["trials=1e30"]),
        ("trials=100,000", ["write 100000"]),
        ("trials=", ["trials= has no value"]),
        ("trials=all", ["trials=all", "exhaustive_limit"]),
        ("board=255x255/9000 trials=all", ["trials=all", "exhaustive_limit"]),
        ("board=3x3/1 trials=all precision=0.1", ["precision", "trials=all"]),
        ("precision=0", ["precision=0", "above 0"]),
        ("seed=-1", ["seed=-1"]),
        ("seed=range(50000)", ["150,000 points"]),
        ("seed=range(1e12)", ["seed=", "100,000"]),
        ("board=255x255/9 click=all convention=safe,opening", ["130,050 points"]),
        ("seed=interval(0,1)", ["seed=interval"]),
        ("board=[expert", ["board=[expert", "not a value"]),
        ("solver=bset", ["mean best"]),
        ("solver.best.node_budget=5", ["Add solver=best"]),
        ("solver.safest.node_buget=5", ["mean node_budget"]),
        ("solver.safest.node_budget=0.5", ["solver.safest.node_budget", "whole number"]),
        ("solver=fast,best logic=single,exact", ["logic=single would change nothing", "best, fast"]),
        ("logic=perfect", ["logic 'perfect'"]),
        ("workers=-1", ["workers=-1"]),
        ("cluster=somewhere", ["cluster=somewhere", "HOST:PORT"]),
        ("experiment=fifty_fifty unknown=3 mines=6", ["mines=6", "1 to 5"]),
        ("experiment=fifty_fifty trials=-1", ["trials=-1"]),
        ("--config-dir nowhere", ["--config-dir nowhere"]),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, tmp_path, arguments, words):
    status, out, err = cli("run", "experiment=games", "workers=0", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert [word for word in words if word not in err] == [], err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (MINE.replace("    trials", "\ttrials"), ["line 8", "not tabs"]),
        (MINE.replace("solver:", "board:"), ["line 7", "duplicate key board"]),
        (MINE.replace("trials:", "trails:"), ["part wins", "mean trials"]),
        (MINE.replace("kind: games", "kind: game"), ["mean games"]),
        (MINE.replace("    kind: games\n", ""), ["part wins", "kind:"]),
        (MINE.replace("unknown: 78", "click: edge"), ["fifty_fifty has no key click"]),
        (MINE.replace("[beginner, expert]", "[]"), ["board has an empty list"]),
        (MINE.replace("seed: 7", "seed: ${nothing}"), ["nothing"]),
        ("defaults: [nothing]\n", ["nothing", "missing"]),
        ("", ["no parts"]),
        (MINE + "kind: games", ["kind belongs in one"]),
        ("- a\n", ["key: value"]),
        (b"PK\x03\x04\x00\x00", ["not YAML"]),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_the_place(cli, content, words):
    status, _, err = cli("run", *save(content), "--dry-run")
    assert status == 2
    assert [word for word in words if word not in err] == [], err


@pytest.mark.parametrize(
    ("arguments", "status", "unwanted"),
    [("run --help", 0, {"numpy", "hydra", "pyarrow"}), ("run click=3,3", 2, {"ray", "numba", "pandas"})],
)
def test_help_and_refusals_load_nothing_slow(arguments, status, unwanted):
    command = [sys.executable, "-X", "importtime", *MINESWEEP[1:], *arguments.split()]
    result = subprocess.run(command, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == status
    assert "minesweep.cli.main" in loaded
    assert not loaded & unwanted


def test_a_dry_run_names_only_the_parameters_that_differ(cli):
    sweep = ("experiment=games", "board=expert", "solver=fast,best", "solver.best.node_budget=5,6")
    _, out, _ = cli("run", *sweep, "--dry-run")
    assert ["node_budget=5" in line for line in out.splitlines()[3:6]] == [False, True, False]
    assert max(map(len, out.splitlines())) <= 120


def test_the_resolved_config_holds_what_a_built_in_solvers_file_set(cli):
    save("node_budget: [123, 456]\n", "conf/solver/safest.yaml")
    sweep = "--config-dir=conf", "experiment=games", "board=expert"
    Path("resolved.yaml").write_text(cli("run", *sweep, "--cfg")[1])
    assert plan("experiment=resolved.yaml") == plan(*sweep[1:], "solver.safest.node_budget=123,456")
