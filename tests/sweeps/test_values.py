"""A parameter reaches the user's code with the value and the type that it was given."""

import json
import re
import shlex
import shutil
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import minesweep
from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.keywords import with_keywords
from minesweep.runs.plan.overrides import Overrides
from minesweep.runs.plan.sweeps import split
from minesweep.runs.plan.yaml_files import dump, load
from runs import summary

DATA = Path(__file__).parents[1] / "data" / "hydra"
EXPECTED = json.loads((DATA / "expected.json").read_text())
PART = "parts:\n  wins:\n    kind: games\n    solver: plain\n"


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", EXPECTED)
def test_the_reference_cases(cli, name, no_report):
    case = EXPECTED[name]
    status, _, err = cli(*case["arguments"])
    if name == "thousands":
        assert (status, "write 2500" in err) == (2, True)
        return
    assert status == case.get("status", 0), err
    assert case.get("message_names", "") in err
    if "seen" in case:
        seen = set(Path("seen.jsonl").read_text().splitlines())
        assert seen == {json.dumps(each, sort_keys=True) for each in case["seen"]}
    if "points" in case:
        assert summary(Path("out"), "games")[list(case["points"][0])].to_dict("records") == case["points"]


def configure(*arguments, mine=PART, **keywords):
    Path("conf/experiment/mine.yaml").write_text(mine)
    return resolve(with_keywords(["-cd", "conf", "experiment=mine", *arguments], keywords))


def given(config):
    """For each seed and setting of the solver: its parameters as JSON, where 1, 1.0 and true differ."""
    return [
        (int(seed), json.dumps({k: v for k, v in case.params.items() if k != "_target_"}, sort_keys=True))
        for _, cases in config.parts.values()
        for case in cases
        for seed in split("seed", case.axes["seed"])
    ]


def check(config, expected):
    """The stored config must give the same, also once it has been read and written again."""
    expected = [each if isinstance(each, tuple) else (0, each) for each in expected]
    assert given(config) == [(seed, json.dumps(params, sort_keys=True)) for seed, params in expected]
    for text in (stored := config.to_yaml(private=False), dump(load(stored))):
        assert given(configure(mine=text)) == given(config)


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("no", [False]),
        ("'no'", ["no"]),
        ('"1.10"', ["1.10"]),
        ("'1e5'", ["1e5"]),
        ("1e5", [1e5]),
        ("null", [None]),
        ("2026-01-02", ["2026-01-02"]),
        ("it's (fine)", ["it's (fine)"]),
        ('"Hello, world\\u201d"', ["Hello, world\u201d"]),
        ("It\u2019s a \u201ccorner\u201d", ["It\u2019s a \u201ccorner\u201d"]),
        ("1,2", ["1,2"]),
        ("010", [8]),
        ("[0, 0.0, false, '0']", [0, 0.0, False, "0"]),
        ("range(2)", [0, 1]),
        ("[7, 'range(2)']", [7, "range(2)"]),
        ("[[1, 2]]", [[1, 2]]),
        ("[[], [3]]", [[], [3]]),
        ("{a: [1, 2], b: 'on'}", [{"a": [1, 2], "b": "on"}]),
        ("\\${oc.env:HOME}", ["${oc.env:HOME}"]),
        ("${_sizes}", [8, 16]),
        ("${_sizes[1]}", [16]),
        ("range(${_sizes.0}, 10)", [8, 9]),
        ("v${_release}", ["v1.1"]),
        ("${.depth}", [1]),
        ("${seed}", [0]),
        ("${oc.select:seed,3}", [0]),
        ("${oc.select:_absent,3}", [3]),
    ],
)
def test_a_value_in_an_experiments_file(written, values):
    mine = f"_sizes: [8, 16]\n_release: 1.10\n{PART}    solver.plain.x: {written}\n"
    check(configure(mine=mine), [{"depth": 1, "x": value} for value in values])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (
            "solver.plain.depth='1.10',1.10,none,null",
            [{"depth": each} for each in ("1.10", 1.1, "none", None)],
        ),
        ("solver.plain.depth=café", [{"depth": "café"}]),
        ("solver.plain.depth=[2,3]", [{"depth": 2}, {"depth": 3}]),
        ("solver.plain.depth=[[2,3]]", [{"depth": [2, 3]}]),
        ("~solver.plain.depth", [{}]),
        ("solver=Layers solver.layers.widths=[64,32],[16]", [{"widths": [64, 32]}, {"widths": [16]}]),
        ("solver=layers solver.layers.widths=[[64,32],[16]]", [{"widths": [64, 32]}, {"widths": [16]}]),
        ("solver=layers solver.layers.widths=[]", [{"widths": []}]),
        ("solver=layers solver.layers.widths=1,2", [{"widths": 1}, {"widths": 2}]),
        ("solver=layers solver.layers.widths.1=4", [{"widths": [8, 4]}]),
        ("solver=linked solver.linked.width=1,2", [{"width": 1, "head": 1}, {"width": 2, "head": 2}]),
        (
            "solver=nested solver.nested.search.depth=3,4",
            [{"search": {"depth": d, "width": 5}} for d in (3, 4)],
        ),
        ("solver=nested solver.nested.search={depth:3}", [{"search": {"depth": 3, "width": 5}}]),
        (
            "solver=nested solver.nested.search={depth:3},{width:4}",
            [{"search": {"depth": 3, "width": 5}}, {"search": {"depth": 2, "width": 4}}],
        ),
        ("solver=nested ~solver.nested.search.width", [{"search": {"depth": 2}}]),
        ("solver=unset solver.unset.checkpoint=a.pt", [{"checkpoint": "a.pt"}]),
        ("parts.wins.seed=1,2 solver.plain.depth=s${seed}", [(1, {"depth": "s1"}), (2, {"depth": "s2"})]),
        ("solver.plain.depth=1,2 seed=${solver.plain.depth}", [(1, {"depth": 1}), (2, {"depth": 2})]),
        ("solver=./a.b.py:C solver../a.b.py:C.x.y=1", [{"x": {"y": 1}}]),
    ],
)
def test_a_value_on_the_command_line(arguments, expected):
    check(configure(*arguments.split()), expected)


def test_python_values_stay_as_they_are():
    values = ["${seed}", "1,2", "range(2)", "1.10", None, np.float32(0.5), (1, 2), {"a": Path("b")}]
    config = configure(solver={"plain": {"depth": values}})
    check(config, [{"depth": value} for value in [*values[:5], 0.5, [1, 2], {"a": "b"}]])


def test_keywords_are_not_printed_and_parsed():
    config = configure(trials=[100, 200], out=Path("null"), solver=["exec:./a", "plain"])
    cases = config.parts["wins"][1]
    assert [(case.name, case.axes["trials"]) for case in cases] == [
        ("exec:./a", [100, 200]),
        ("plain", [100, 200]),
    ]
    again = resolve(Overrides.parse(shlex.split(config.overrides.command(private=True))[2:]))
    assert (config.out, again.out) == (Path("null"), Path("null"))
    assert [(case.name, split("trials", case.axes["trials"])) for case in again.parts["wins"][1]] == [
        (case.name, ["100", "200"]) for case in cases
    ]


def test_a_path_or_a_decimal_from_python_is_stored_as_the_command_line_would_store_it():
    config = configure(experiment=Path("conf/experiment/mine.yaml").resolve(), density=Decimal("0.2"))
    assert "experiment=mine.yaml" in config.overrides.command(private=False).split()
    assert load(config.to_yaml(private=False))["parts"]["wins"]["density"] == "0.2"


def test_one_script_under_two_interpreters_is_refused():
    Path("bot.sh").write_text("echo hello bot 1; cat")
    with pytest.raises(minesweep.InputError, match="two commands both greet as bot"):
        expand(configure("solver=exec:sh bot.sh,exec:bash bot.sh"))


def test_a_part_may_take_the_files_own_value_of_a_key():
    mine = f"seed: [3, 4]\n{PART}    seed: ${{seed}}\n    solver.plain.depth: ${{seed}}\n"
    check(configure(mine=mine), [(3, {"depth": 3}), (4, {"depth": 4})])


def test_what_the_environment_gave_is_noted_and_is_not_evaluated(monkeypatch):
    for name, text in {"KEY": "${oc.env:HOME}", "DEPTH": "7", "PLACE": "there"}.items():
        monkeypatch.setenv(name, text)
    Path("conf/solver/plain.yaml").write_text(
        "_target_: echo.Echo\nkey: k=${oc.env:KEY}\ncopy: ${.key}\nb: ${oc.env:NO_SUCH,x}"
    )
    config = configure("solver.plain.depth=${oc.decode:${oc.env:DEPTH}}", "hydra.run.dir=${oc.env:PLACE}")
    assert config.from_environment == {
        "solver.plain.key": {"KEY": "${oc.env:HOME}"},
        "solver.plain.copy": {"KEY": "${oc.env:HOME}"},
        "solver.plain.depth": {"DEPTH": "7"},
    }
    assert not re.search("HOME|7", config.to_yaml(private=False))
    check(config, [{"key": "k=${oc.env:HOME}", "copy": "k=${oc.env:HOME}", "b": "x", "depth": 7}])


def test_each_parameter_is_one_word_of_a_programs_command():
    Path("conf/solver/bot.yaml").write_text('command: ./bot -d ${depth} "--tag=${tag}"\ndepth: 1\ntag: a b;c')
    config = configure("solver=bot", "solver.bot.depth=2,3")
    assert [case.params["_target_"] for case in config.parts["wins"][1]] == [
        f"exec:./bot -d {depth} '--tag=a b;c'" for depth in (2, 3)
    ]
    assert "./bot" not in config.to_yaml(private=False)
    with pytest.raises(minesweep.InputError, match=r"solver.bot.dpeth would have no effect"):
        configure("solver=bot", "solver.bot.dpeth=2")


def doubling(first, step):
    return "".join([f"_a0: {first}\n", *(step.format(n + 1, n) + "\n" for n in range(14))])


@pytest.mark.parametrize(
    ("mine", "words"),
    [
        (doubling("&a0 [1]", "_a{0}: &a{0} [*a{1}, *a{1}]"), "aliases repeat"),
        (doubling("&a0 {k: 1}", "_a{0}: &a{0} {{<<: [*a{1}, *a{1}]}}"), "aliases repeat"),
        (doubling("''", "_a{0}: ${{_a{1}}}${{_a{1}}}"), "interpolations take more"),
        (doubling("x" * 10_000, "_a{0}: ${{_a{1}}}${{_a{1}}}"), "interpolations take more"),
        (doubling("[1]", "_a{0}: ['${{_a{1}}}', '${{_a{1}}}']"), "interpolations take more"),
        ("_a14: ${_b}\n_b: ${_a14}\n", "Recursive interpolation"),
        ("_a14: &a [*a]\n", "its own alias"),
        ("_a14: " + "[" * 1000 + "\n", "nests too deeply"),
    ],
    ids=lambda value: "",
)
def test_a_file_that_doubles_or_loops_is_refused(mine, words, monkeypatch):
    monkeypatch.setattr("minesweep.runs.plan.interpolation._MOST_STEPS", 200)  # each takes a millisecond
    with pytest.raises(minesweep.InputError, match=words):
        configure("solver.plain.depth=${_a14}", mine=mine + PART)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("solver.plain.depth=???", "solver.plain.depth has no value"),
        ("solver.plain.depth=${sede}", "key 'sede' not found"),
        ("solver.plain.depth=${oc.env:NO_SUCH}", "'NO_SUCH' not found"),
        ("solver.plain.depth=${nothing:1}", "cannot resolve"),
        ("solver.plain.depth=[]", r"write \[\[\]\]"),
        ("solver.plain.depth=2,000", "write 2000"),
        ("solver.plain.depth.x=1", "depth is no mapping"),
        ("~solver.plain.dpeth", "dpeth is not set"),
        ("solver=layers solver.layers.widths.2=1", "widths.2 is not set"),
    ],
)
def test_a_bad_value_is_refused_by_name(arguments, words):
    with pytest.raises(minesweep.InputError, match=words):
        configure(*arguments.split())
