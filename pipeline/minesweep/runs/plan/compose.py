"""From the command line to composed configs: one for each way to choose from the user's config groups."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from minesweep.base.errors import InputError, unknown
from minesweep.runs.plan.config_files import ConfigFiles
from minesweep.runs.plan.overrides import (
    PLACE_KEYS,
    RUN_DIR,
    Argument,
    Overrides,
    as_argument,
    canonical_key,
    unquoted,
)
from minesweep.runs.plan.parameters import updated
from minesweep.runs.plan.sweeps import parse, split
from minesweep.runs.plan.yaml_files import read_mapping

DEFAULT_EXPERIMENT = "papers"

_SWEEPER = "hydra.sweeper.params"
_MOST_VARIANTS = 100
_INSTEAD = {
    "hydra.launcher": "Ray launches the work: use workers= and cluster=.",
    _SWEEPER: "Under it, write `key: values` lines.",
    "hydra.sweeper": "A sweep is a grid: give a key a list or a range, or use hydra.sweeper.params.",
    "hydra.sweep.": f"A whole sweep goes into one folder: use out= or {RUN_DIR}.",
    "hydra.job.name": f"A run is named by its folder: use out= or {RUN_DIR}.",
    "hydra.searchpath": "Use --config-dir.",
    "": f"Leave it out: only {_SWEEPER}, {RUN_DIR} and hydra.mode are read.",
}


class Composed(NamedTuple):
    path: Path
    suffix: str  # tells its parts from those of the other choices of groups
    tree: dict[str, Any]  # the merged files
    namespaces: set[str]  # the groups whose header keeps their keys apart, for interpolations to name
    given: dict[str, Any]  # the keys of the command line, over those of `hydra.sweeper.params`


def compose(overrides: Overrides, files: ConfigFiles) -> Iterator[Composed]:
    given = overrides.given
    experiment, primary = given.pop("experiment", None), overrides.config_name
    path = files.experiment(unquoted(primary or str(experiment or DEFAULT_EXPERIMENT)))
    fixed = {"experiment": files.experiment(unquoted(str(experiment))).stem} if primary and experiment else {}
    if given.get("out") and given.get(RUN_DIR):
        raise InputError(f"out and {RUN_DIR} both name the run's folder. Give only one of them.")

    def merged(choices: Mapping[str, str | None]) -> Any:
        if not (choices or fixed or "defaults" in (content := read_mapping(path))):
            return content
        from minesweep.runs.plan.defaults import merge  # Hydra is slow to import

        return merge(files, path, "" if primary else "experiment", {**fixed, **choices})

    # The sweeper's parameters may choose among groups too, so they are read first.
    first = merged(first_choices := _choices(given, files)[0])
    of_hydra = [(key, given.pop(key)) for key in list(given) if key.startswith("hydra.")]
    given = dict(_translated([("hydra", first.get("hydra")), *of_hydra])) | given
    if "experiment" in given:
        raise InputError(f"{_SWEEPER}: a run has one experiment. Run them in turn, with one out=.")

    for choices in (variants := _choices(given, files)):
        tree = first if choices == first_choices else merged(choices)
        if differing := [key for key in ("hydra", *PLACE_KEYS) if _entry(tree, key) != _entry(first, key)]:
            chosen = " ".join(f"{group}={option}" for group, option in choices.items())
            raise InputError(f"{chosen} changes `{differing[0]}`, but a run has only one. Set it in {path}.")
        tree = {key: tree[key] for key in tree if key != "hydra"} | {"experiment": path.stem} | fixed
        namespaces = {group for group in files.own_groups if isinstance(tree.get(group), dict)}
        keys = {key: value for key, value in given.items() if key not in choices}
        for key in [key for key in keys if key.startswith("_") or key.partition(".")[0] in namespaces]:
            values = parse(key, value) if isinstance(value := keys.pop(key), Argument) else [value]
            tree = updated(tree, key, values if values[1:] else values[0], adds=False)
        suffix = "".join(f"_{option}" for option in choices.values()) if variants[1:] else ""
        yield Composed(path, suffix, tree, namespaces, keys)


def _entry(tree: Mapping[str, Any], key: str) -> Any:
    return next((value for name, value in tree.items() if canonical_key(str(name)) == key), None)


def _choices(given: Mapping[str, Any], files: ConfigFiles) -> list[dict[str, str | None]]:
    """List every combination of the options that `given` selects from the user's config groups."""
    options: dict[str, list[str] | list[None]] = {}
    for group in (group for group in files.own_groups if group in given):
        names = [] if given[group] is None else list(dict.fromkeys(split(group, given[group])))
        if stranger := next((name for name in names if name not in files.group(group)), None):
            raise unknown(group, stranger, files.group(group))
        options[group] = names or [None]
    if (count := prod(map(len, options.values()))) > _MOST_VARIANTS:
        raise InputError(f"the groups combine in {count:,} ways; a run takes {_MOST_VARIANTS}. Choose fewer.")
    return [dict(zip(options, names, strict=True)) for names in product(*options.values())]


def _translated(of_hydra: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Turn `hydra.run.dir` into `out`, and each of `hydra.sweeper.params` into a key of the command line."""
    for key, value in of_hydra:
        value = parse(key, value)[0] if key == _SWEEPER and isinstance(value, Argument) else value
        if isinstance(value, dict):
            yield from _translated((f"{key}.{name}", item) for name, item in value.items())
        elif key == RUN_DIR:
            yield "out", value
        elif key.startswith(f"{_SWEEPER}."):
            key = canonical_key(key.removeprefix(f"{_SWEEPER}.").lstrip("+"))
            yield key, as_argument(key, value) if isinstance(value, str) else value
        elif key != "hydra.mode" and (value is not None or not f"{_SWEEPER}.".startswith(f"{key}.")):
            mend = next(mend for start, mend in _INSTEAD.items() if key.startswith(start))
            raise InputError(f"{key} has no effect here. {mend}")
