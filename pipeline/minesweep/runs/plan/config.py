"""An experiment's resolved config: its parts, where it runs, and the file that a run stores of it."""

import re
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

import yaml

from minesweep.base.errors import InputError
from minesweep.model.axes import CODE_KEYS, whole
from minesweep.players.player import parameter_owners, unversioned
from minesweep.runs.plan.config_files import STORED_FILES, ConfigFiles
from minesweep.runs.plan.overrides import PLACE_KEYS, RUN_DIR, Overrides, unquoted, without_programs
from minesweep.runs.plan.parts import Part, Settings, is_parameter, keys_of, parts_of
from minesweep.runs.plan.sweeps import Setting
from minesweep.runs.plan.variants import variants
from minesweep_engine.solvers.registry import BUILT_IN

__all__ = ["Config", "Settings", "is_parameter", "resolve"]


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
        names = (name for part in self.parts.values() for name in part.swept(group))
        found = filter(None, (self.files.code(group, name) for name in names))
        return {
            name: keys if private else keys | {"_target_": without_programs(keys["_target_"])}
            for name, keys in found
            if isinstance(keys.get("_target_"), str)
        }


def resolve(overrides: Overrides) -> Config:
    files = ConfigFiles(overrides.config_dir, overrides.objects)
    composed = list(variants(overrides, files))
    files = replace(files, experiment_file=composed[0].path)
    parts = {name + each.suffix: part for each in composed for name, part in parts_of(each).items()}
    for part in parts.values():
        part.settings = _parameters_from_files(part, files) | part.settings
    first = composed[0]
    places = keys_of(first.top, str(first.path)) | first.given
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


def _parameters_from_files(part: Part, files: ConfigFiles) -> Settings:
    """A built-in solver's file becomes settings, so that the resolved config makes the same points alone."""
    built_in = (typed for typed in part.swept("solver") if unversioned(typed) in BUILT_IN)
    found: Settings = {}
    for name in dict.fromkeys(owner for typed in built_in for owner in parameter_owners(typed)):
        if (file := files.code("solver", name)) and "_target_" not in file[1]:
            found |= {f"solver.{name}.{key.lower()}": str(value) for key, value in file[1].items()}
    return found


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
