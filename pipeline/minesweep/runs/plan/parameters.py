"""The parameters of a solver or measure: the values in its config file, overridden by `solver.NAME.PARAM`."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from minesweep.base.errors import InputError
from minesweep.model.axes import number, whole
from minesweep.players.player import unversioned
from minesweep.runs.plan.config_files import ConfigFiles
from minesweep.runs.plan.interpolation import Scope, named_in
from minesweep.runs.plan.overrides import DROPPED, Argument, is_parameter
from minesweep.runs.plan.sweeps import check_size, is_range, parse, split
from minesweep.runs.plan.yaml_files import read_mapping
from minesweep_engine.solvers.registry import BUILT_IN, Solver

TARGET, COMMAND = "_target_", "command"
_Tree = dict[str, Any]


def is_built_in(group: str, name: str) -> bool:
    return group == "solver" and unversioned(name) in BUILT_IN


def full_name(group: str, name: str) -> str:
    """Return a built-in solver's name in lower case with its version, by default the newest (`best@2`).

    Return any other name unchanged.
    """
    if not is_built_in(group, name):
        return name
    return name.lower() if "@" in name else Solver(name.lower()).label


def parameter_of(key: str, group: str, name: str) -> str | None:
    """Return PARAM if `key` is `group.name.PARAM`, or else None. The name and PARAM may contain dots."""
    first, *rest = key.split(".")
    dots = name.count(".")
    owner, param = ".".join(rest[: dots + 1]), ".".join(rest[dots + 1 :])
    is_own = first == group and full_name(group, owner).lower() == full_name(group, name).lower()
    return param if is_own and param else None


def check_owners(keys: Iterable[str], owners: Collection[tuple[str, str]]) -> None:
    """Raise `InputError` if a key sets a parameter of a solver or measure that the run does not use.

    `owners` holds the (group, name) of each one that the run uses.
    """
    for key in filter(is_parameter, dict.fromkeys(keys)):
        if not any(parameter_of(key, *owner) for owner in owners):
            group, _, rest = key.partition(".")
            name = rest.rpartition(".")[0] if ":" in rest else rest.partition(".")[0]
            raise InputError(f"{key} is set, but {name} is not in the run. Add {group}={name}, or drop it.")


def variants_of(
    group: str, name: str, settings: Sequence[tuple[str, Any]], files: ConfigFiles, scope: Scope
) -> tuple[str, list[dict[str, Any]]]:
    """Return a solver's or measure's name, as its file spells it, and every combination of its parameters."""
    own = [(param, value) for key, value in settings if (param := parameter_of(key, group, name))]
    file: dict[str, Any] = {}
    if TARGET not in dict(own):  # a stored config sets the target, and needs no file
        is_newest = full_name(group, unversioned(name)) == (label := full_name(group, name))
        for spelling in (unversioned(name), label) if is_newest else (label,):
            if path := files.find(group, spelling):
                name, file = path.stem, file | read_mapping(path)
        with suppress(KeyError, TypeError):  # the configs in datasets of release 0.2 hold their files
            file = file or scope.tree["_files"][group][name]
    if is_ours := is_built_in(group, name) and TARGET not in file:  # then a parameter is read as an axis is
        given = {param.lower(): value for param, value in (*file.items(), *own)}
        file, own = {}, [(param, value) for param, value in given.items() if value not in (None, DROPPED)]

    variants = [file]
    for param, value in own:
        key = f"{group}.{name}.{param}"
        values = _as_axis(key, scope.swept(value)) if is_ours else _values(key, value, file, param, scope)
        check_size(len(variants) * len(values))
        changed = (updated(each, param, new, f"{group}.{name}.") for each in variants for new in values)
        variants = list({repr(each): each for each in changed}.values())
    return name, variants


def updated(tree: _Tree, key: str, value: Any, prefix: str = "", adds: bool = True) -> _Tree:
    """Copy a tree, with the value at a dotted key merged in, replaced or dropped, as Hydra's overrides do."""
    first, (parent, _, last) = key.partition(".")[0], key.rpartition(".")
    if key == first and (adds or key in tree) and value is not DROPPED and not isinstance(value, dict):
        return tree | {key: value}
    try:
        config = OmegaConf.create({first: tree[first]} if first in tree else {}, flags={"struct": not adds})
        if not ((node := OmegaConf.select(config, parent)) is None or OmegaConf.is_config(node)):
            raise TypeError(f"{parent} is no mapping")
        if value is DROPPED:
            del node[int(last) if OmegaConf.is_list(node) else last]
        else:
            OmegaConf.update(config, key, value)
    except (OmegaConfBaseException, LookupError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{prefix}{key} is not set, or cannot be changed so: {cause}.") from None
    changed: Any = OmegaConf.to_container(config)
    return {**{name: tree[name] for name in tree if name != first}, **changed}


def _as_axis(key: str, value: Any) -> list[Any]:
    texts = [value] if named_in(value) else split(key, value)
    return [text if number(str(text)) is None else whole(0)(key, text) for text in texts]


def _values(key: str, value: Any, file: _Tree, param: str, scope: Scope) -> list[Any]:
    """List the values that a parameter takes in the sweep.

    A list means one value per item, unless the config file's own value is a list nested at least as deeply.
    """
    if param == COMMAND:
        return [value]
    values = parse(key, value) if isinstance(value, Argument) and not is_range(value) else [value]
    if isinstance(values[0], str) and not values[1:]:
        found = scope.swept(values[0])
        if not scope.variables:  # else it is resolved for each point, which notes the variables
            values = parse(key, found) if is_range(found) and not named_in(found) else [found]
    if values[1:] or not isinstance(values[0], list):
        return values
    with suppress(OmegaConfBaseException):  # the file's own value need not be valid, as it is being replaced
        if _depth(values[0]) <= _depth(OmegaConf.select(OmegaConf.create(file), param)):
            return values
    if not values[0]:
        raise InputError(f"{key} has an empty list, which sweeps nothing. For one empty list, write [[]].")
    return values[0]


def _depth(value: Any) -> int:
    is_list = isinstance(value, list) or OmegaConf.is_list(value)
    return 1 + max(map(_depth, value), default=0) if is_list else 0
