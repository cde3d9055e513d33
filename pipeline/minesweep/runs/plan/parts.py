"""Splitting an experiment into its parts, and collecting the settings that apply to each case of a part.

A part runs one kind of experiment, and its `cases` list variations of its settings. From lowest to highest
priority, a setting comes from the top of the config, the part, the case, or the command line.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from minesweep.base.errors import InputError, unknown
from minesweep.kinds import KINDS
from minesweep.model.axes import CODE_KEYS, DEAL_AXES, KEEP_ROWS_AXIS
from minesweep.model.kind import Kind
from minesweep.runs.plan.compose import Composed
from minesweep.runs.plan.interpolation import Scope
from minesweep.runs.plan.overrides import PLACE_KEYS, UNSETS, canonical_key, is_parameter
from minesweep.runs.plan.sweeps import split
from minesweep.runs.plan.yaml_files import AXES

# These suit any experiment, so that one script can run them all. Another key that no part has is a mistake.
_GENERAL = {"seed": DEAL_AXES["seed"], "trials": DEAL_AXES["trials"], **KEEP_ROWS_AXIS}
_OF_A_RUN, _OF_A_PART = ("experiment", *PLACE_KEYS), ("kind", "cases", "unless")

Settings = dict[str, Any]


class WrittenPart(NamedTuple):
    kind: Kind
    settings: Settings
    cases: list[Settings]
    unless: list[str]  # keys that leave the part out, if the command line sets them


def parts_of(composed: Composed, scope: Scope) -> dict[str, tuple[Kind, list[list[tuple[str, Any]]]]]:
    """Map each part's name to its kind and, per case, the (key, value) settings, lowest priority first."""
    where, experiment = str(composed.path), f"experiment={composed.tree['experiment']}"
    tree = {key: value for key, value in composed.tree.items() if key not in composed.namespaces}
    top, others = _settings(tree, f"{where}: ", scope, (*_OF_A_RUN, "parts", *_OF_A_PART))
    written = others.get("parts")
    if own := {key: others[key] for key in _OF_A_PART if key in others}:  # the file is its one part
        if written:
            raise InputError(f"{where} has parts, so {min(own)} belongs in one of them. Indent it there.")
        written, top = {composed.path.stem: top | own}, {}
    if not written or not isinstance(written, dict):
        raise InputError(
            f"{where} has no parts. Under `parts:`, indent a name, and under that `kind: games`."
        )
    parts = {str(name): _part(body, f"{where}, part {name}: ", scope) for name, body in written.items()}
    _check_used(top, parts.values(), where, scope)

    given = dict[str, Settings]()  # by the name of the part, which is empty for all
    for key, value in composed.given.items():
        name, key = match.groups() if (match := re.fullmatch(r"parts\.([^.]+)\.(.+)", key)) else ("", key)
        given[name] = given.get(name, {}) | _settings({key: value}, "", scope, () if name else _OF_A_RUN)[0]
    for_all = given.pop("", {})
    if not (parts := {name: part for name, part in parts.items() if for_all.keys().isdisjoint(part.unless)}):
        raise InputError(f"{where}: `unless` leaves out every part. Set keys as parts.NAME.KEY instead.")
    _check_used(for_all, parts.values(), experiment, scope)
    for name, settings in given.items():
        if name not in parts:
            raise unknown("part", name, parts)
        _check_used(settings, [parts[name]], f"{experiment}, part {name}", scope)

    found = {}
    is_solver_taken = any("solver" in kind.axes and not kind.keeps_its_solver for kind, *_ in parts.values())
    for name, (kind, settings, cases, _) in parts.items():
        axes = kind.axes.keys() - ({"solver"} if kind.keeps_its_solver and is_solver_taken else set())
        weak, strong = ({at: each[at] for at in each if _axis(at) in axes} for each in (top, for_all))
        found[name] = kind, [_in_order([weak, settings, case, strong, given.get(name, {})]) for case in cases]
    return found


def _in_order(layers: Iterable[Settings]) -> list[tuple[str, Any]]:
    ordered: list[tuple[str, Any]] = []
    for layer in layers:
        unset = {other for key in layer if layer[key] is not None for other in UNSETS.get(key, ())}
        inherited = {key for key, _ in ordered if layer.get(key) == f"${{{key}}}"}  # as in `seed: ${seed}`
        ordered = [(key, value) for key, value in ordered if key not in unset]
        ordered += [(key, value) for key, value in layer.items() if key not in inherited]
    return ordered


def _axis(key: str) -> str:
    return key.partition(".")[0]


def _part(written: Any, where: str, scope: Scope) -> WrittenPart:
    settings, others = _settings(written, where, scope, _OF_A_PART)
    name, cases, unless = (others.get(key) for key in _OF_A_PART)
    unless = list(_settings(dict.fromkeys(split("unless", unless) if unless else ()), where, scope)[0])
    if not isinstance(name, str):
        raise InputError(f"{where}it needs one kind. Add `kind:` with one of {', '.join(KINDS)}.")
    if (kind := KINDS.get(canonical_key(name))) is None:
        raise InputError(f"{where}{unknown('kind', name, KINDS)}")
    if cases is not None and not (isinstance(cases, list) and cases):
        raise InputError(f"{where}cases must be a list, with lines such as `- {{click: corner}}`.")
    cases = [_settings(case, f"{where}in a case, ", scope)[0] for case in cases or [{}]]
    if stranger := next((at for each in (settings, *cases) for at in each if _axis(at) not in kind.axes), ""):
        raise InputError(f"{where}{kind.name} has no key {stranger}. Its keys: {', '.join(kind.axes)}.")
    return WrittenPart(kind, settings, cases, unless)


def _settings(written: Any, where: str, scope: Scope, also: Sequence[str] = ()) -> tuple[Settings, Settings]:
    """Split a config mapping in two: its settings, and the entries whose keys are in `also`.

    Skip keys that start with `_`, and raise `InputError` for any other unknown key.
    """
    settings, others = {}, {}
    for name, value in _once_each(_mapping(written, where, scope), where).items():
        if (key := canonical_key(str(name))) in also:
            others[key] = value if key in _OF_A_RUN else scope.resolve({key: value}, key, deep=False)
        elif key in CODE_KEYS and isinstance(named := scope.resolve({key: value}, key, deep=False), dict):
            settings[key] = list(named)  # `solver: {best: {effort: 5}}` sets `solver.best.effort` too
            for owner, params in named.items():
                params = _mapping(params or {}, f"{where}under {key} {owner}, ", scope)
                settings |= {f"{key}.{owner}.{param}": each for param, each in params.items()}
        elif key in AXES or is_parameter(key):
            settings[key] = value
        elif not key.startswith("_"):
            error = unknown("key", str(name), [*AXES, *(f"{each}.NAME.PARAM" for each in CODE_KEYS), *also])
            hint = " Start a key of your own with _, or start its group's file with `# @package GROUP`."
            raise InputError(f"{where}{error}{hint if where else ''}")
    return settings, others


def _once_each(written: Settings, where: str) -> Settings:
    """Return the mapping, unless it has two spellings of one key, of which one would be ignored."""
    first: dict[str, str] = {}
    for name in written:
        key = re.sub(r"^\w+\.\w+\.", lambda owner: owner[0].lower(), canonical_key(str(name)))
        if first.setdefault(key, name) != name:
            raise InputError(f"{where}{first[key]} and {name} are one key. Spell it one way.")
    return written


def _mapping(written: Any, where: str, scope: Scope) -> Settings:
    if not isinstance(written := scope.resolve({where: written}, where, deep=False), dict):
        raise InputError(f"{where}write `key: value` lines, with a space after each colon.")
    return written


def _check_used(settings: Settings, parts: Iterable[WrittenPart], where: str, scope: Scope) -> None:
    axes = dict.fromkeys(key for part in parts for key in part.kind.axes)
    for key in (key for key in settings if settings[key] is not None and _axis(key) not in axes):
        if key not in _GENERAL:
            raise InputError(f"{key} has no meaning in {where}. Leave it out; keys there: {', '.join(axes)}.")
        for text in split(key, scope.resolve(settings, key)):
            _GENERAL[key].read(key, text)
