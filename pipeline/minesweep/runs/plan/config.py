"""An experiment's resolved config: its parts, each with the settings that apply to it.

From weakest to strongest, a setting comes from the axis's default, the top of the file, the part, the
case, and the command line.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

import yaml

from minesweep.base.errors import InputError, unknown
from minesweep.kinds import KINDS
from minesweep.model.axes import CODE_KEYS, DEAL_AXES, KEEP_ROWS_AXIS, whole
from minesweep.model.kind import Kind
from minesweep.players.player import unversioned
from minesweep.runs.plan.config_files import STORED_FILES, ConfigFiles
from minesweep.runs.plan.overrides import (
    PLACE_KEYS,
    RUN_DIR,
    Overrides,
    canonical_key,
    unquoted,
    without_programs,
)
from minesweep.runs.plan.sweeps import Setting, split
from minesweep.runs.plan.variants import Variant, variants
from minesweep.runs.plan.yaml_files import read_mapping
from minesweep_engine.solvers.registry import BUILT_IN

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

    def _rivals(self, stronger: Settings) -> list[str]:
        given = (key for key in _RIVALS if stronger.get(key) is not None)
        return [_RIVALS[key] for key in given if self.has(_RIVALS[key]) and _RIVALS[key] not in stronger]


@dataclass(frozen=True)
class Config:
    experiment: str
    parts: dict[str, Part]
    out: Path
    cluster: str
    workers: int | None
    overrides: Overrides
    files: ConfigFiles

    def to_yaml(self, private: bool) -> str:
        """An experiment file that makes the same points. Unless `private`, without places or commands."""
        content: dict[str, Any] = {"experiment": self.experiment}
        if private:
            content |= {"out": str(self.out), "cluster": self.cluster, "workers": self.workers}
        content["parts"] = {
            name: {"kind": part.kind.name, **_shown(part.settings, private)}
            | ({"cases": [_shown(case, private) for case in part.cases]} if any(part.cases) else {})
            for name, part in self.parts.items()
        }
        if files := {group: own for group in CODE_KEYS if (own := self._own_files(group, private))}:
            content[STORED_FILES] = files
        return "# @package _global_\n" + yaml.safe_dump(
            content, sort_keys=False, allow_unicode=True, width=inf
        )

    def _own_files(self, group: str, private: bool) -> dict[str, dict[str, Any]]:
        names = (name for part in self.parts.values() for name in _swept(part, group))
        found = filter(None, (self.files.code(group, name) for name in names))
        return {
            name: keys if private else keys | {"_target_": without_programs(keys["_target_"])}
            for name, keys in found
            if isinstance(keys.get("_target_"), str)
        }


def is_parameter(key: str) -> bool:
    return key.partition(".")[0] in CODE_KEYS and key.count(".") >= 2


def resolve(overrides: Overrides) -> Config:
    files = ConfigFiles(overrides.config_dir, overrides.objects)
    composed = list(variants(overrides, files))
    files = replace(files, experiment_file=composed[0].path)
    parts = {name + each.suffix: part for each in composed for name, part in _parts_of(each).items()}
    for part in parts.values():
        part.settings = _parameters_from_files(part, files) | part.settings
    first = composed[0]
    places = _mapping(first.top, str(first.path)) | first.given
    out, cluster, workers = (_single(key, places.get(key)) for key in PLACE_KEYS)
    if out and re.match(r"\w+://", out):
        raise InputError(
            f"out={out}: a run goes into a folder on this machine. Send it on with `minesweep publish`."
        )
    if out and "out" not in overrides.values:  # it may hold the time, so the command to go on must name it
        values = {key: text for key, text in overrides.values.items() if key != RUN_DIR}
        overrides = replace(overrides, values=values | {"out": out})
    return Config(
        first.experiment,
        parts,
        Path(out).expanduser() if out else Path("outputs", first.experiment),
        _cluster(cluster or "local"),
        None if workers is None or workers.lower() == "auto" else whole(0, 100_000)("workers", workers),
        overrides,
        files,
    )


def _parts_of(variant: Variant) -> dict[str, Part]:
    where, elsewhere = str(variant.path), ("experiment", *PLACE_KEYS)

    def settings(keys: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in _mapping(dict(keys), where).items() if key not in elsewhere}

    parts = _parts(settings(variant.top), variant.path)
    over_included = _settings(settings(variant.over_included), where)
    set_for_all = {*over_included, *variant.given}
    parts = {name: part for name, part in parts.items() if set_for_all.isdisjoint(part.unless)}
    if not parts:
        raise InputError(f"{where}: `unless` leaves out every part. Set keys as parts.NAME.KEY instead.")
    if over_included:
        own = _mapping(read_mapping(variant.path), where)
        own_parts = own.get("parts") or {variant.path.stem: {"cases": own.get("cases")}}
        for name, part in parts.items():
            body = _mapping(own_parts.get(name) or {}, where)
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


def _swept(part: Part, key: str) -> list[str]:
    sweeps = (part.merged(case).get(key) for case in part.cases)
    return list(dict.fromkeys(name for sweep in sweeps if sweep for name in split(key, sweep)))


def _parameters_from_files(part: Part, files: ConfigFiles) -> Settings:
    """A built-in solver's file becomes settings, so that the resolved config makes the same points alone."""
    playing = {unversioned(name) for name in _swept(part, "solver")}
    found: Settings = {}
    for name in BUILT_IN:
        if name in playing and (file := files.code("solver", name)) and "_target_" not in file[1]:
            found |= {f"solver.{name}.{key.lower()}": str(value) for key, value in file[1].items()}
    return found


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
    body = _mapping(written, where)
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
    part.cases = [_settings(_mapping(case, f"{where}, a case"), where) for case in cases or [{}]]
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


def _mapping(written: Any, where: str) -> dict[str, Any]:
    if not isinstance(written, dict):
        raise InputError(f"{where} must hold `key: value` lines, with a space after each colon.")
    # A key that starts with `_` is the user's own, for an anchor or an interpolation.
    return {canonical_key(str(key)): value for key, value in written.items() if not str(key).startswith("_")}


def _settings(written: dict[str, Any], where: str, also: list[str] | None = None) -> Settings:
    for key in CODE_KEYS:
        if isinstance(named := written.get(key), dict):  # solver: {best: {endgame_layouts: 400}}
            written = written | {key: list(named)}
            for name, params in named.items():
                _mapping(params or {}, f"{where}, {key} {name}")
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


def _single(key: str, value: Any) -> str | None:
    if isinstance(value, list | dict) or value == "":
        raise InputError(f"{key} takes one value. Give one, or leave the key out.")
    return None if value is None else unquoted(str(value))


def _cluster(text: str) -> str:
    if text.lower() in ("local", "auto"):
        return text.lower()
    match = re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})", text)
    if not match or int(match[2]) > 65535:
        raise InputError(
            f"cluster={text}: give local, auto, or the head's HOST:PORT as `ray start` prints it, and run "
            "on one of the cluster's machines. From any other, use `ray job submit` with cluster=auto."
        )
    return text


def _shown(settings: Settings, private: bool) -> dict[str, Any]:
    def shown(setting: Setting) -> Any:
        if not isinstance(setting, str):
            return setting and [shown(item) for item in setting]
        if re.fullmatch(r"0|[1-9]\d*|0\.\d*[1-9]|true|false", setting):
            return yaml.safe_load(setting)  # so that it is written without quotes
        return setting if private else without_programs(setting)

    hide = (lambda key: key) if private else without_programs
    return {hide(key): shown(setting) for key, setting in settings.items() if setting is not None}
