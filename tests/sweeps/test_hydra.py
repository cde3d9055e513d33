"""Hydra as its users know it."""

import re
from datetime import date
from pathlib import Path

import pytest

import minesweep
from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.overrides import Overrides

PART = "parts: {wins: {kind: games, board: beginner, trials: 20}}\n"
SAME = "experiment=games board=beginner trials=20"
FILES = {
    "rules/modern": "# @package _global_\nconvention: opening\nclick: r3c3\n",
    "rules/classic": "convention: safe\nclick: corner\n",
    "board/tiny": "board: 4x4/2\n",
    "effort/low": "games: 20\n",
    "effort/high": "games: 500\n",
    "solver/safest": "node_budget: 77\n",
    "experiment/base": "defaults: [/solver: fast]\n" + PART,
    "experiment/scaled": "defaults: [/effort: low]\nkind: games\nboard: beginner\ntrials: ${effort.games}\n",
    "lab": "defaults: [experiment: games, rules: modern, _self_]\ntrials: 20\nboard: beginner\n",
}


def configure(arguments, mine=PART, folder="Ann's conf"):
    for name, text in (FILES | {"experiment/mine": mine}).items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, f"{name}.yaml").write_text(text)
    chosen = [] if re.search("experiment=|-cn|--config-name", arguments) else ["experiment=mine"]
    return resolve(Overrides.parse(["--config-dir", folder, *chosen, *arguments.split()]))


def plain(*commands):
    """The requests of commands that need no Hydra."""
    configs = (resolve(Overrides.parse(f"{SAME} {command}".split())) for command in commands)
    return [request for config in configs for request in expand(config)]


MODERN = "convention=opening click=r3c3"
SAFEST = "solver.safest.node_budget=77"
FAST = "solver=fast"
SWEEPER = "hydra:\n  mode: MULTIRUN\n  sweeper:\n    params:\n"


@pytest.mark.parametrize(
    ("mine", "arguments", "expected"),
    [
        (f"{PART}{SWEEPER}      seed: 1,2,3\n", FAST, [f"{FAST} seed=1,2,3"]),
        (
            f"{PART}{SWEEPER}      +board: expert\n      seed: range(2)\n",
            f"{FAST} seed=9",
            [f"{FAST} board=expert seed=9"],
        ),
        (
            f"{PART}{SWEEPER}      solver: {{fast: {{effort: '1,2'}}}}\n",
            FAST,
            [f"{FAST} solver.fast.effort=1,2"],
        ),
        (f"{PART}{SWEEPER}      rules: classic,modern\n", FAST, [FAST, f"{FAST} {MODERN}"]),
        (PART, f"{FAST} +hydra.sweeper.params.seed=1,2 hydra.mode=MULTIRUN", [f"{FAST} seed=1,2"]),
        (PART, f"{FAST} +hydra.sweeper.params={{seed:'1,2'}}", [f"{FAST} seed=1,2"]),
        ("defaults: [/solver: best]\n" + PART, "", ["solver=best"]),
        ("defaults: [/solver: best]\n" + PART, FAST, [FAST]),
        ("defaults: [/solver: safest]\n" + PART, "", [SAFEST]),
        ("defaults: [/solver: [fast, best]]\n" + PART, "", ["solver=fast,best"]),
        ("defaults: [override /solver: best]\n" + PART, "", ["solver=best"]),
        ("defaults: [base, override /solver: best]\n", "", ["solver=best"]),
        ("defaults: [games, /solver: best]\n", "board=beginner trials=20", ["solver=best"]),
        ("defaults: [/rules: modern]\n" + PART, FAST, [f"{FAST} {MODERN}"]),
        ("defaults: [/rules: modern]\nclick: edge\n" + PART, FAST, [f"{FAST} convention=opening click=edge"]),
        (
            "defaults: [/rules: modern]\n" + PART.replace("trials", "click: edge, trials"),
            FAST,
            [f"{FAST} convention=opening click=edge"],
        ),
        ("defaults: [/rules: modern]\n" + PART, f"{FAST} rules=classic", [FAST]),
        ("defaults: [/rules: modern]\n" + PART, f"{FAST} ~rules", [FAST]),
        ("defaults: [/rules@parts.wins: modern]\n" + PART, FAST, [f"{FAST} {MODERN}"]),
        (PART, f"{SAME} {FAST} +rules=modern", [f"{FAST} {MODERN}"]),
        (PART, f"{FAST} rules=classic,modern click=edge", [f"{FAST} convention=safe,opening click=edge"]),
        (PART, f"{FAST} board=tiny,expert", [f"{FAST} board=4x4/2,expert"]),
        (PART, f"{FAST} experiment=scaled", [FAST]),
        (PART, f"{FAST} experiment=scaled effort=high", [f"{FAST} trials=500"]),
        (PART, f"{FAST} experiment=scaled effort.games=7", [f"{FAST} trials=7"]),
        (PART, f"{FAST} --config-name lab", [f"{FAST} {MODERN}"]),
        (PART, "-cn lab.yaml experiment=base rules=classic", [FAST]),
    ],
    ids=lambda value: None if isinstance(value, list) else "",
)
def test_hydras_ways_give_the_points_of_the_plain_command(mine, arguments, expected):
    config = configure(arguments, mine)
    assert expand(config) == plain(*expected)
    Path("resolved.yaml").write_text(config.to_yaml(private=False))
    assert expand(resolve(Overrides.parse(["experiment=resolved.yaml"]))) == plain(*expected)


DATED = "runs/${experiment}/${now:%Y}"


@pytest.mark.parametrize(
    ("mine", "arguments"),
    [(f"{PART}hydra:\n  run:\n    dir: {DATED}\n", ""), (PART, f"hydra.run.dir={DATED}")],
)
def test_the_run_dir_is_the_folder_and_the_command_to_go_on_names_it(mine, arguments):
    config = configure(arguments, mine)
    assert config.out == Path(f"runs/mine/{date.today().year}")
    assert config.overrides.command(private=True).endswith(f"experiment=mine out={config.out}")
    assert "runs" not in config.overrides.command(private=False) + config.to_yaml(private=False)
    assert configure("out=here", mine).out == Path("here")


@pytest.mark.parametrize(
    ("mine", "arguments", "words"),
    [
        (PART + "hydra: {sweep: {dir: x}}", "", "hydra.sweep.dir has no effect.*out="),
        (PART + "hydra: {job: {chdir: true}}", "", "hydra.job.chdir has no effect"),
        (PART + "defaults: [override /hydra/launcher: joblib]", "", "hydra.launcher has no effect.*workers="),
        (PART, "hydra/launcher=joblib", "hydra.launcher has no effect.*workers="),
        (PART, "hydra.run.dir=a out=b", "only one of them"),
        (PART, "rules=modren", "Did you mean modern"),
        (PART, "experiment=scaled effort.gmaes=7", "effort.gmaes is not set"),
        (PART, "--config-name nothing", "nothing"),
        ("defaults: [/solver: bset]\n" + PART, "", "solver/bset"),
        (PART, "out=hf://datasets/a/b", "minesweep publish"),
        (PART.replace("20", "10.000"), "", "write 10000"),
        (PART, "trials=5,10.000", "write 10000"),
        (PART, "solver=best solver.best.endgame_layouts=4.000", "write 4000"),
    ],
    ids=lambda value: "",
)
def test_what_cannot_be_honoured_is_refused(mine, arguments, words):
    with pytest.raises(minesweep.InputError, match=words):
        expand(configure(arguments, mine))


def test_a_colon_in_the_folder_is_no_address(cli):
    assert cli("run", *SAME.split(), "workers=0", "out=run:1")[0] == 0
    for command in ("verify run:1", "replay run:1 --trial 0", "publish run:1 --to data:1", "verify data:1"):
        status, _, err = cli(*command.split())
        assert status == 0, err
    assert len(minesweep.load("run:1", "game_results")) == len(minesweep.load("data:1", "game_results")) == 20

    positions = "run experiment=positions board=beginner trials=20 workers=0 out=run:1"
    Path("run:1/manifest.json").unlink()
    for command in (
        positions,
        "status run:1",
        "report run:1",
        "publish run:1 --to data:1 --extend",
        "publish run:1 --to data:2",
        "report data:2 --to page:1",
        "merge run:1 data:2 --to both:1",
        "verify both:1",
    ):
        status, out, err = cli(*command.split())
        assert status == 0, out + err
