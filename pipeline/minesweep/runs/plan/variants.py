"""From the command line to the composed files: one variant for each way to choose from the user's groups."""

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from minesweep.base.errors import InputError, unknown
from minesweep.kinds import KINDS
from minesweep.model.axes import CODE_KEYS
from minesweep.runs.plan import hydra_keys
from minesweep.runs.plan.compose import Composed, compose_file
from minesweep.runs.plan.config_files import ConfigFiles
from minesweep.runs.plan.overrides import RUN_DIR, Overrides, canonical_key, unquoted
from minesweep.runs.plan.sweeps import split
from minesweep.runs.plan.yaml_files import read_mapping

DEFAULT_EXPERIMENT = "papers"
_MOST_VARIANTS = 100  # Hydra takes a tenth of a second for each


class Variant(NamedTuple):
    experiment: str
    path: Path
    suffix: str  # tells its parts from those of the other variants
    top: dict[str, Any]
    over_included: dict[str, Any]  # keys that beat the parts of the files that `path` includes
    given: dict[str, Any]  # keys that beat all else


def variants(overrides: Overrides, files: ConfigFiles) -> Iterator[Variant]:
    typed = dict(overrides.values)
    experiment, primary = typed.pop("experiment", None), overrides.config_name
    path = files.experiment(unquoted(primary or experiment or DEFAULT_EXPERIMENT))
    fixed = {"experiment": files.experiment(unquoted(experiment)).stem} if primary and experiment else {}
    name = fixed.get("experiment", path.stem)
    if typed.get("out") and typed.get(RUN_DIR):
        raise InputError(f"out and {RUN_DIR} both name the run's folder. Give only one of them.")

    def composed(given: Mapping[str, Any], choices: Mapping[str, str | None]) -> Composed:
        # A value that is taken as typed, such as a program's command, may hold a `${`.
        seen = {key: text for key, text in given.items() if "${" not in str(text) or _is_hydras(key)}
        seen = {key: text for key, text in seen.items() if key not in choices}
        return compose_file(files, path, {**fixed, **choices}, {"experiment": name} | seen, bool(primary))

    # The sweeper's parameters may choose among groups too, so they are read first.
    first_choices = _from_groups(next(_combinations(typed, files)), files)
    first = composed(typed, first_choices)
    swept = hydra_keys.translate(first.hydra)
    swept |= {key: text for key, text in typed.items() if not _is_hydras(key)}
    if "experiment" in swept:
        raise InputError("hydra.sweeper.params: a run has one experiment. Run them in turn, with one out=.")
    own, combinations = read_mapping(path), list(_combinations(swept, files))
    for combination in combinations:
        choices, given = _from_groups(combination, files), swept | combination
        same = choices == first_choices and given == typed
        top, _, groups, used = first if same else composed(given, choices)
        given = {key: value for key, value in given.items() if key not in (*choices, *used)}
        over_included = {key: top[key] for key in own if primary and key in top}
        for group, keys in groups.items():
            top = top | keys if group in CODE_KEYS and group not in own else keys | top
            over_included |= {key: value for key, value in keys.items() if top[key] == value}
            if group in choices:
                given = {canonical_key(key): value for key, value in _settings(keys).items()} | given
        suffix = "".join(f"_{option}" for option in combination.values()) if combinations[1:] else ""
        yield Variant(name, path, suffix, top, _settings(over_included), given)


def _combinations(given: Mapping[str, Any], files: ConfigFiles) -> Iterator[dict[str, str | None]]:
    """Each way to take one value of every key that chooses from a group."""
    options: dict[str, list[str] | list[None]] = {}
    for group in (group for group in files.own_groups if group in given):
        known, is_axis = files.group(group), any(group in kind.axes for kind in KINDS.values())
        names = None if given[group] is None else list(dict.fromkeys(split(group, given[group])))
        if not is_axis and (stranger := next((name for name in names or () if name not in known), None)):
            raise unknown(group, stranger, known)
        if not is_axis or known.keys() & set(names or ()):
            options[group] = names or [None]
    if (count := prod(map(len, options.values()))) > _MOST_VARIANTS:
        raise InputError(f"the groups combine in {count:,} ways; a run takes {_MOST_VARIANTS}. Choose fewer.")
    return (dict(zip(options, names, strict=True)) for names in product(*options.values()))


def _from_groups(combination: Mapping[str, str | None], files: ConfigFiles) -> dict[str, str | None]:
    """A group may have an axis's name. A value that names none of its files is then the axis's own."""
    return {group: name for group, name in combination.items() if name is None or name in files.group(group)}


def _settings(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: value for key, value in keys.items() if key not in ("parts", "kind", "cases") and key[0] != "_"
    }


def _is_hydras(key: str) -> bool:
    return key.startswith("hydra.")
