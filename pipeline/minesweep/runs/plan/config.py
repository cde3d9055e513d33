"""An experiment's resolved config: its parts, where it runs, and the file that a run stores of it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from minesweep.base.errors import InputError
from minesweep.model.axes import whole
from minesweep.model.kind import Kind
from minesweep.model.resources import Resources
from minesweep.runs.plan.cases import Case, cases_of
from minesweep.runs.plan.compose import compose
from minesweep.runs.plan.config_files import BUILT_IN_CONF, ConfigFiles
from minesweep.runs.plan.interpolation import Scope, escaped
from minesweep.runs.plan.overrides import PLACE_KEYS, RUN_DIR, Overrides, unquoted, without_programs
from minesweep.runs.plan.parameters import TARGET, check_owners
from minesweep.runs.plan.parts import parts_of
from minesweep.runs.plan.sweeps import is_range
from minesweep.runs.plan.yaml_files import AXES, dump, map_leaves, read_mapping


@dataclass(frozen=True)
class Config:
    experiment: str
    parts: dict[str, tuple[Kind, list[Case]]]
    out: Path
    cluster: str
    workers: int | None
    resources: Resources
    overrides: Overrides

    @property
    def from_environment(self) -> dict[str, dict[str, str]]:
        """Map each `solver.NAME.PARAM` that uses `${oc.env:...}` to its variables and their values."""
        found: dict[str, dict[str, str]] = {}
        for case in (case for _, cases in self.parts.values() for case in cases):
            for param, (_, variables) in case.secret.items():
                found.setdefault(f"{case.group}.{case.name}.{param}", {}).update(variables)
        return found

    def to_yaml(self, private: bool) -> str:
        """Return the text of an experiment file that gives the same points.

        Unless `private`, omit the output folder, cluster, workers and resources, and blank `exec:` commands.
        """
        content: dict[str, Any] = {"experiment": self.experiment}
        if private:
            content |= {"out": escaped(str(self.out)), "cluster": self.cluster, "workers": self.workers}
            content |= self.resources.settings
        content["parts"] = {}
        for name, (kind, written) in self.parts.items():
            first, *others = cases = [_settings(case, private) for case in written]
            # By `repr`, since 0, 0.0 and False are equal but make different points.
            common = {k: v for k, v in first.items() if all(repr(at.get(k, ...)) == repr(v) for at in others)}
            cases = [{key: value for key, value in case.items() if key not in common} for case in cases]
            content["parts"][name] = {"kind": kind.name, **common} | ({"cases": cases} if others else {})
        return dump(content)


def resolve(overrides: Overrides) -> Config:
    files, parts, scopes, keys = ConfigFiles(overrides.config_dir), {}, [], []
    for composed in compose(overrides, files):
        scopes.append(scope := Scope(composed.tree | composed.given))
        for name, (kind, written) in parts_of(composed, scope).items():
            cases = {repr(case): case for each in written for case in cases_of(kind, each, files, scope)}
            parts[name + composed.suffix] = kind, list(cases.values())
            keys += [key for each in written for key, _ in each]
        for group in composed.namespaces - scope.named:
            if idle := composed.tree[group].keys() & set(AXES):
                raise InputError(f"{group}.{min(idle)} has no effect. Take the @package line off its file.")
    check_owners(keys, {(case.group, case.name) for _, cases in parts.values() for case in cases})

    top = read_mapping(BUILT_IN_CONF / "config.yaml") | {at.lower(): to for at, to in scopes[0].tree.items()}
    places = {key: _single(key, scopes[0].resolve({key: top[key]}, key)) for key in PLACE_KEYS}
    if "://" in (out := places["out"] or ""):
        raise InputError(f"out={out}: a run goes into a local folder. Send it on with `minesweep publish`.")
    if out and "out" not in overrides.given:  # it may hold the time, so the command to go on must name it
        values = {key: text for key, text in overrides.values.items() if key != RUN_DIR}
        overrides = replace(overrides, values=values | {"out": out})
    folder = Path(out).expanduser() if out else Path("outputs", top["experiment"])
    return Config(top["experiment"], parts, folder, *places_of(places), Resources.of(places), overrides)


def places_of(values: Mapping[str, str | None]) -> tuple[str, int | None]:
    """Parse the settings `cluster` and `workers`. The worker count is None for `auto`."""
    workers = values.get("workers") or "auto"
    count = None if workers.lower() == "auto" else whole(0, 100_000)("workers", workers)
    return _cluster(values.get("cluster") or "local"), count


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


def _settings(case: Case, private: bool) -> dict[str, Any]:
    """Convert a case back to the keys and values of an experiment file."""
    name = case.name if private else without_programs(case.name)
    settings = escaped(map_leaves(case.axes, _unquoted_count) | {case.group: name or None})
    settings = {key: value for key, value in settings.items() if value is not None}
    for param, value in case.params.items():
        if param == TARGET and not isinstance(value, str):  # an object cannot be written
            continue
        value = without_programs(value) if param == TARGET and not private else value
        value = case.secret[param][0] if param in case.secret else escaped(value)
        is_like_a_sweep = isinstance(value, list) or is_range(value) or param in case.secret
        settings[f"{case.group}.{name}.{param}"] = [value] if is_like_a_sweep else value
    return settings


def _unquoted_count(value: Any) -> Any:
    is_count = re.fullmatch(r"(0|[1-9]\d*)(\.0|e\d)?", text := str(value))
    return int(Decimal(text)) if is_count else value if isinstance(value, int | float | None) else text
