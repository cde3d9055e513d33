"""An experiment's parts, each with the settings that apply to it.

From weakest to strongest, a setting comes from the axis's default, the top of the file, the part, the
case, and the command line.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minesweep.base.errors import InputError, unknown
from minesweep.kinds import KINDS
from minesweep.model.axes import CODE_KEYS, DEAL_AXES, KEEP_ROWS_AXIS
from minesweep.model.kind import Kind
from minesweep.runs.plan.overrides import PLACE_KEYS, canonical_key
from minesweep.runs.plan.sweeps import Setting, split
from minesweep.runs.plan.variants import Variant
from minesweep.runs.plan.yaml_files import read_mapping

Settings = dict[str, Setting]

_AXES = list(dict.fromkeys(key for kind in KINDS.values() for key in kind.axes))
# These suit any experiment, so that one script can run them all. Another key that no part has is a mistake.
_GENERAL = {"seed": DEAL_AXES["seed"], "trials": DEAL_AXES["trials"], **KEEP_ROWS_AXIS}
# A stronger setting of the one unsets the other.
_RIVALS = {"mines": "density", "density": "mines", "decide": "trials"}


@dataclass
class Part:
    kind: Kind
    settings: Settings
    cases: list[Settings]
    unless: tuple[str, ...] = ()  # keys that leave the part out, if they are set for all parts

    def has(self, key: str) -> bool:
        return (key.partition(".")[0] if is_parameter(key) else key) in self.kind.axes

    def shares(self, key: str, parts: Mapping[str, "Part"]) -> bool:
        """Whether a key that is set for all of `parts` reaches this one."""
        if self.kind.keeps_its_solver and (key == "solver" or is_parameter(key)):
            return not any(part.has(key) and not part.kind.keeps_its_solver for part in parts.values())
        return self.has(key)

    def override(self, stronger: Settings) -> None:
        for case in self.cases:
            for key in (*stronger, *self._rivals(stronger)):
                case.pop(key, None)
            if case.get("decide") and "trials" in stronger:  # or the case would unset it
                case["trials"] = stronger["trials"]
        self.settings = self.merged(stronger)
        self.cases = [case for index, case in enumerate(self.cases) if case not in self.cases[:index]]

    def merged(self, stronger: Settings) -> Settings:
        return self.settings | dict.fromkeys(self._rivals(stronger)) | stronger

    def swept(self, key: str) -> list[str]:
        """The values that a key takes in any of the cases."""
        sweeps = (self.merged(case).get(key) for case in self.cases)
        return list(dict.fromkeys(name for sweep in sweeps if sweep for name in split(key, sweep)))

    def _rivals(self, stronger: Settings) -> list[str]:
        given = (key for key in _RIVALS if stronger.get(key) is not None)
        return [_RIVALS[key] for key in given if self.has(_RIVALS[key]) and _RIVALS[key] not in stronger]


def is_parameter(key: str) -> bool:
    return key.partition(".")[0] in CODE_KEYS and key.count(".") >= 2


def parts_of(variant: Variant) -> dict[str, Part]:
    where, elsewhere = str(variant.path), ("experiment", *PLACE_KEYS)

    def settings(keys: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in keys_of(dict(keys), where).items() if key not in elsewhere}

    parts = _parts(settings(variant.top), variant.path)
    over_included = _settings(settings(variant.over_included), where)
    set_for_all = {*over_included, *variant.given}
    parts = {name: part for name, part in parts.items() if set_for_all.isdisjoint(part.unless)}
    if not parts:
        raise InputError(f"{where}: `unless` leaves out every part. Set keys as parts.NAME.KEY instead.")
    if over_included:
        own = keys_of(read_mapping(variant.path), where)
        own_parts = own.get("parts") or {variant.path.stem: {"cases": own.get("cases")}}
        for name, part in parts.items():
            body = keys_of(own_parts.get(name) or {}, where)
            said = {canonical_key(key) for each in (body, *(body.get("cases") or ())) for key in each}
            said |= {_RIVALS[key] for key in said & _RIVALS.keys()}
            unsaid = (key for key in over_included if key not in said)
            part.override({key: over_included[key] for key in unsaid if part.shares(key, parts)})
    given = {key: value for key, value in variant.given.items() if key not in elsewhere}
    for key in CODE_KEYS:
        if isinstance(given.get(key), dict):
            given = _settings({key: given.pop(key)}, where) | given
    for key, text in sorted(given.items(), key=lambda item: item[0].startswith("parts.")):
        _apply(parts, key, _setting(key, text), given, variant.experiment)
    return parts


def _parts(top: dict[str, Any], path: Path) -> dict[str, Part]:
    if "parts" not in top and "kind" in top:
        return {path.stem: _part(top, {}, str(path))}
    written = top.pop("parts", None)
    defaults = _settings(top, str(path), also=["parts", *PLACE_KEYS])
    if not isinstance(written, dict) or not written:
        raise InputError(f"{path} has no parts. Under `parts:`, indent a name, and under that `kind: games`.")
    bare = {name: _part(body, {}, f"{path}, part {name}") for name, body in written.items()}
    parts = {}
    for name, body in written.items():
        shared = {key: setting for key, setting in defaults.items() if bare[name].shares(key, bare)}
        parts[str(name)] = _part(body, shared, f"{path}, part {name}")
    for key, setting in defaults.items():
        _check_used(key, setting, parts, str(path))
    return parts


def _part(written: Any, defaults: Settings, where: str) -> Part:
    body = keys_of(written, where)
    name, cases = body.pop("kind", None), body.pop("cases", None)
    unless = (
        tuple(map(canonical_key, split("unless", _setting("unless", body.pop("unless")))))
        if "unless" in body
        else ()
    )
    _settings(dict.fromkeys(unless), f"{where}, unless")
    settings = _settings(body, where, also=["kind", "cases", "unless"])
    if not isinstance(name, str):
        raise InputError(f"{where} needs one kind. Add `kind:` with one of {', '.join(KINDS)}.")
    if (kind := KINDS.get(canonical_key(name))) is None:
        raise InputError(f"{where}: {unknown('kind', name, KINDS)}")
    if cases is not None and not (isinstance(cases, list) and cases):
        raise InputError(f"{where}: cases must be a list, with lines such as `- {{click: corner}}`.")
    part = Part(kind, {key: axis.default for key, axis in kind.axes.items()}, [], unless)
    part.override(defaults)
    part.override(settings)
    part.cases = [_settings(keys_of(case, f"{where}, a case"), where) for case in cases or [{}]]
    for key in (*settings, *(key for case in part.cases for key in case)):
        if not part.has(key):
            raise InputError(f"{where}: {kind.name} has no key {key}. Its keys: {', '.join(kind.axes)}.")
    return part


def _apply(parts: dict[str, Part], key: str, text: Setting, given: Mapping[str, Any], name: str) -> None:
    """Sets a key from the command line: in every part that has it, or as `parts.NAME.KEY` in one."""
    if match := re.fullmatch(r"parts\.([^.]+)\.(.+)", key):
        if match[1] not in parts:
            raise unknown("part", match[1], parts)
        parts, key, name = {match[1]: parts[match[1]]}, canonical_key(match[2]), f"{name}, part {match[1]}"
    _check_known(key, also=["experiment", *PLACE_KEYS])
    _check_used(key, text, parts, f"experiment={name}")
    together = [key, _RIVALS[key]] if given.get(_RIVALS.get(key, "")) else [key]  # as strong as each other
    for part in parts.values():
        if part.shares(key, parts):
            part.override({each: text if each == key else given[each] for each in together if part.has(each)})


def keys_of(written: Any, where: str) -> dict[str, Any]:
    if not isinstance(written, dict):
        raise InputError(f"{where} must hold `key: value` lines, with a space after each colon.")
    # A key that starts with `_` is the user's own, for an anchor or an interpolation.
    return {canonical_key(str(key)): value for key, value in written.items() if not str(key).startswith("_")}


def _settings(written: dict[str, Any], where: str, also: list[str] | None = None) -> Settings:
    for key in CODE_KEYS:
        if isinstance(named := written.get(key), dict):  # solver: {best: {endgame_layouts: 400}}
            written = written | {key: list(named)}
            for name, params in named.items():
                keys_of(params or {}, f"{where}, {key} {name}")
                written |= {f"{key}.{name}.{param}": value for param, value in (params or {}).items()}
    try:
        for key in written:
            _check_known(key, also or [])
        return {key: _setting(key, value) for key, value in written.items()}
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _setting(key: str, value: Any) -> Setting:
    if isinstance(value, dict):
        raise InputError(f"{key} must be a value or a list of values. Put quotes around text with a colon.")
    if isinstance(value, list):
        return [_setting(key, item) for item in value]
    return None if value is None else str(value)


def _check_known(key: str, also: list[str]) -> None:
    if key not in _AXES and not is_parameter(key):
        raise unknown("key", key, [*_AXES, *(f"{each}.NAME.PARAM" for each in CODE_KEYS), *also])


def _check_used(key: str, setting: Setting, parts: Mapping[str, Part], where: str) -> None:
    if setting is None or any(part.has(key) for part in parts.values()):
        return
    if key in _GENERAL:
        for text in split(key, setting):
            _GENERAL[key].read(key, text)
    else:
        keys = dict.fromkeys(each for part in parts.values() for each in part.kind.axes)
        raise InputError(f"{key} has no meaning in {where}. Leave it out; the keys there: {', '.join(keys)}.")
