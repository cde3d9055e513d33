"""Hydra as its users know it."""

import json
import random
import re
from datetime import date
from pathlib import Path

import hydra
import pytest
from omegaconf import OmegaConf

import minesweep
from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.overrides import Overrides

PART = "parts: {wins: {kind: games, board: beginner, trials: 20}}\n"
SAME = "experiment=games board=beginner trials=20"
FILES = {
    "rules/modern": "# @package _global_\nconvention: opening\nclick: r3c3\n",
    "rules/classic": "convention: safe\nclick: corner\n",
    "rules/unread": "# @package rules\nclick: edge\n",
    "rules/late": "# My rules\n# @package parts.wins\nclick: edge\n",
    "rules/noted": "---\n# @package _global_\nclick: edge\n",
    "rules/seeded": "hydra: {sweeper: {params: {seed: '5,6'}}}\n",
    "rules/placed": "workers: 1\n",
    "notes": "# later: ${rules.click}\n",
    "effort/low": "# @package effort\ngames: 20\n",
    "effort/high": "# @package effort\ngames: 500\n",
    "effort/bare": "games: 5\n",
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
        (PART, f"{FAST} rules=noted", [f"{FAST} click=edge"]),
        (PART, f"{FAST} rules=seeded", [f"{FAST} seed=5,6"]),
        (PART, f"{SAME} {FAST} +rules=modern", [f"{FAST} {MODERN}"]),
        (PART, f"{FAST} rules=classic,modern click=edge", [f"{FAST} convention=safe,opening click=edge"]),
        ("defaults: [games]\ntrials: 20\nboard: beginner\nsolver: fast", "", [FAST]),
        ("_c: [{click: edge}]\n" + PART.replace("20", "20, cases: '${_c}'"), FAST, [f"{FAST} click=edge"]),
        (PART, f"{FAST} experiment=scaled", [FAST]),
        (PART, f"{FAST} experiment=scaled effort=high", [f"{FAST} trials=500"]),
        (PART, f"{FAST} experiment=scaled effort.games=7", [f"{FAST} trials=7"]),
        (PART, f"{FAST} --config-name lab", [f"{FAST} {MODERN}"]),
        (PART, f"-cn lab.yaml experiment=games rules=classic {FAST}", [FAST]),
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
        (PART, "experiment=scaled effort=bare", "unknown key 'games'.*# @package GROUP"),
        (PART, "rules=late", "late.yaml: .* only on the first line"),
        (PART, "rules=classic,seeded", "rules=seeded changes `hydra`"),
        (PART, "rules=placed,classic", "rules=classic changes `workers`"),
        (f"{PART}{SWEEPER}      rules: seeded\n", "", "rules=seeded changes `hydra`"),
        (PART + "hydra: {sweeper: {params: [seed=1]}}", "", "write `key: values` lines"),
        (PART + "seed: 1\nSeed: 2", "", "seed and Seed are one key"),
        (PART + "solver.best.effort: 1\nsolver.Best.effort: 2", "solver=best", "are one key"),
        (PART + "Defaults: [games]", "", "unknown key 'Defaults'"),
        (PART, "rules=unread", "rules.click has no effect"),
        ("defaults: [override /solver: best]\n" + PART, "", "Could not override 'solver'"),
        ("defaults: [base]\ntrials: 5", "", "mine.yaml sets trials, but .* in wins.*hydra.sweeper.params"),
        ("defaults: [base]", "rules=modern,classic experiment=papers", "rules/modern sets convention"),
        ("defaults: [papers]\nparts: {wins: {click: edge}}", "", "sets click, but .* in wins"),
        ("defaults: [pattern, /rules@parts.odds: modern]", "", "pattern has no key convention"),
        ("defaults: [mine]", "", "includes itself"),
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


def test_only_null_unsets_a_key():
    assert [configure(f"out={name}").out for name in ("none", "null")] == [Path("none"), Path("outputs/mine")]


def test_the_guides_example_sets_the_keys_of_the_preset_that_it_builds_on():
    mine = f"defaults: [games, /solver: best, /rules: modern]\n{SWEEPER}      seed: 1,2,3\n"
    config = configure("board=beginner trials=20", mine)
    assert expand(config) == plain(f"solver=best {MODERN} seed=1,2,3")


VALUES = [
    "010",
    "0x10",
    "1e5",
    "1.10",
    "'1.10'",
    "no",
    "null",
    "1:30",
    "2026-01-02",
    "It\u2019s \u201cso\u201d",
]
VALUES += ["a, b", "${_v.base}", "${.base}s", "\\${text}", "${oc.select:_v.k9,4}", "${lab.size}"]


def random_file(rng, defaults=(), package="_global_"):
    """Sets a few keys under `_v`, some of them nested, so that files overlap."""
    lines = [f"# @package {package}", f"defaults: [{', '.join(defaults)}]", "_v:", f"  base: {rng.random()}"]
    lines += [f"  k{key}: {rng.choice(VALUES)}" for key in rng.sample(range(5), 2)]
    lines += ["  deep:", f"    k{rng.randrange(3)}: {rng.choice(VALUES[:11])}", f"  list: [{rng.random()}]"]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", range(8))
def test_composed_values_are_those_of_hydras_own_compose(seed):
    rng = random.Random(seed)
    files = {f"{group}/{name}": random_file(rng) for group in ("a", "b", "c") for name in "xy"}
    files["a/y"] = random_file(rng, rng.sample(["common", "_self_"], 2))
    files |= {"a/common": random_file(rng), "lab/small": "# @package lab\nsize: 3"}
    files["experiment/one"] = random_file(rng, ["_self_", *rng.choice([[], ["override /b: y"]])])
    listed = [*rng.sample(["a: x", "b: x", "lab: small", "_self_"], 4), "experiment: one"]
    files["main"] = (
        random_file(rng, listed) + "parts: {p: {kind: games, solver: 'm:C', solver.m:C.v: '${_v}'}}"
    )
    for name, text in files.items():
        Path("conf", name).parent.mkdir(parents=True, exist_ok=True)
        Path("conf", f"{name}.yaml").write_text(text, "utf-8")
    choices = ["a=y", "+c=x", rng.choice(["b=x", "_v.base=010", "_v.base='1e3'"]), "_v.list=[1,b]"]
    overrides = rng.sample(choices, rng.randrange(4))

    with hydra.initialize_config_dir(str(Path("conf").resolve()), version_base=None):
        theirs = OmegaConf.to_container(hydra.compose("main", overrides)._v, resolve=True)
        [(_, [case])] = resolve(Overrides.parse(["-cd", "conf", "-cn", "main", *overrides])).parts.values()
    assert json.dumps(case.params["v"], sort_keys=True) == json.dumps(theirs, sort_keys=True)


def test_a_colon_in_the_folder_is_no_address(cli, no_figures):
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
