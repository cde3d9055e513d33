"""Display names of solvers: the name, plus the version, logic and parameters that tell variants apart."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from minesweep.players.player import default_parameters
from minesweep_engine.solvers.registry import BUILT_IN, Solver

IDENTITY = ("solver", "solver_version", "solver_params", "logic")
AS_SOLVER = {"measure": "solver", "measure_version": "solver_version", "measure_params": "solver_params"}
_MOST_ALWAYS_NAMED = 2


def solver_names(rows: Iterable[Mapping[str, Any]], without: str | None = None) -> list[str]:
    """Return a display name for each row's solver, such as `safest (single)` or `best@1 effort=50`.

    A name shows only parameters that differ among the rows, and never the parameter named by `without`.
    """
    solvers = [tuple(row[column] for column in IDENTITY) for row in rows]
    by_name = defaultdict(list)
    for solver in dict.fromkeys(solvers):
        by_name[solver[0]].append(solver)
    names = {}
    for name, group in by_name.items():
        _, versions, params, logics = zip(*group, strict=True)
        swept = swept_parameters(name, versions, params)
        swept = {key: values for key, values in swept.items() if key != without}
        words = [
            [f"{key}={_shown(values[at])}" for key, values in swept.items() if at in values]
            for at in range(len(group))
        ]
        unsaid = Solver(name).version if name in BUILT_IN else versions[0]  # what the name alone means
        marks = ("@{0}" if set(versions) != {unsaid} else "") + (" ({1})" if set(logics) != {"exact"} else "")
        for solver, told in zip(group, _abridged(words), strict=True):
            names[solver] = " ".join([name + marks.format(solver[1], solver[3]), *told])
    return [names[solver] for solver in solvers]


def playing_identity(columns: Mapping[str, Any]) -> tuple[str, ...]:
    """Return a key that is equal for solver settings that play the same games.

    The key is the `IDENTITY` columns, less `logic` for `safest`, whose wins do not depend on it.
    """
    return tuple(columns[name] for name in IDENTITY if name != "logic" or columns["solver"] != "safest")


def logic_note(rows: Iterable[Mapping[str, Any]]) -> str:
    """Return a table footnote if a row has `safest` with less than exact logic, and otherwise "".

    The note warns that `safest` wins the same games with any logic.
    """
    sides = ((row.get(f"solver{side}"), row.get(f"logic{side}")) for row in rows for side in ("", "_a", "_b"))
    if any(solver == "safest" and logic != "exact" for solver, logic in sides):
        return (
            "For safest, logic changes only what counts as a guess: it plays by exact odds, and wins the "
            "same games. For play that is limited to a logic, use solver=naive."
        )
    return ""


def measure_names(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    """Name each row's measure, in the way that solvers are named."""
    return solver_names(
        {new: row[old] for old, new in AS_SOLVER.items()} | {"logic": "exact"} for row in rows
    )


def swept_parameters(name: str, versions: Sequence[str], params: Sequence[str]) -> dict[str, dict[int, Any]]:
    """Find the parameters whose values differ among several settings of the solver `name`.

    `params` has each setting as JSON, and `versions` its solver version. The result maps each such parameter
    to {index of the setting: value}. A parameter that differs only because the versions have different
    defaults is left out.
    """
    defaults = {version: default_parameters(name, version) for version in set(versions)}
    taken: defaultdict[str, dict[int, Any]] = defaultdict(dict)
    for at, text in enumerate(params):
        for key, value in json.loads(text).items():
            taken[key][at] = value
    return {
        key: values
        for key, values in sorted(taken.items())
        if len(values) < len(params) or len(set(map(json.dumps, values.values()))) > 1
        if any((key, value) not in defaults[versions[at]].items() for at, value in values.items())
    }


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _abridged(words: list[list[str]]) -> list[list[str]]:
    """Shorten each setting's list of `key=value` words by dropping words that most settings share.

    Do so only if all settings have the same keys, and more than `_MOST_ALWAYS_NAMED` of them.
    """
    keys = {tuple(word.partition("=")[0] for word in own) for own in words}
    if len(keys) > 1 or len(words[0]) <= _MOST_ALWAYS_NAMED:
        return words
    counts = Counter(word for own in words for word in own)
    return [[word for word in own if 2 * counts[word] <= len(words)] for own in words]
