"""Composing an experiment's files with Hydra.

Hydra reads a copy of them in which encodings, line ends and package headers are put right. The copy also
carries three keys of ours through the merge: Hydra would drop a file's `hydra:` block, and does not say
which keys came from a config group.
"""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, cast

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import ConfigCompositionException
from omegaconf import OmegaConf

from minesweep.base.errors import InputError
from minesweep.model.axes import CODE_KEYS
from minesweep.runs.plan.config_files import BUILT_IN_CONF, ConfigFiles
from minesweep.runs.plan.yaml_files import explaining, read_mapping, read_text
from minesweep_engine.solvers.registry import BUILT_IN

_HYDRA, _GROUPS, _NAMESPACES = "_hydra", "_groups", "_namespaces"
_CHOSEN = "_chosen"
# Hydra's own settings go unused here, and loading them would take most of the time.
_UNUSED = ("output", "launcher", "sweeper", "help", "hydra_help", "hydra_logging", "job_logging", "env")


class Composed(NamedTuple):
    top: dict[str, Any]
    hydra: dict[str, Any]
    groups: dict[str, dict[str, Any]]  # the keys that each chosen group sets
    used: list[str]  # the given keys that changed a group's values, and so are no settings


def compose_file(
    files: ConfigFiles, path: Path, choices: Mapping[str, str | None], given: Mapping[str, Any], primary: bool
) -> Composed:
    """`choices` select from groups. `given` are there for interpolations such as `${seed}` to see.

    A `primary` file stands at the top of the config folder, and any other in `experiment/`.
    """
    with tempfile.TemporaryDirectory() as folder, explaining(path, _CHOSEN), _own_hydra():
        copy, chosen = Path(folder), _CHOSEN if primary else f"experiment/{_CHOSEN}"
        content = read_mapping(path)
        _write(copy / f"{chosen}.yaml", content)
        if choices or "defaults" in content:
            _copy_all(files, copy, also_read=path)
        tree = _merge(files, copy, chosen, choices)
        namespaces = {"hydra": _HYDRA} | {name: name for name in tree.pop(_NAMESPACES, ())}
        seen = OmegaConf.create(tree | {key: text for key, text in given.items() if "." not in key})
        used = [key for key in given if "." in key and key.partition(".")[0] in namespaces]
        for key in used:
            node, _, rest = key.partition(".")
            if node != "hydra" and OmegaConf.select(seen, key) is None:
                raise InputError(f"{key} is not set by the chosen file of the group {node}. Check its name.")
            OmegaConf.update(seen, f"{namespaces[node]}.{rest}", given[key])
        resolved = cast(dict[str, Any], OmegaConf.to_container(seen, resolve=True))
    top = {key: resolved[key] for key in tree if key not in namespaces}
    return Composed(top, resolved.get(_HYDRA) or {}, resolved.get(_GROUPS, {}), used)


def _merge(files: ConfigFiles, copy: Path, chosen: str, choices: Mapping[str, str | None]) -> dict[str, Any]:
    root = read_mapping(BUILT_IN_CONF / "config.yaml")
    if files.user_dir:  # for groups that lie deeper than the copy goes
        root["hydra"] = {"searchpath": [f"file://{files.user_dir.resolve()}"]}
    overrides = [f"~{group}" if name is None else f"{group}='{name}'" for group, name in choices.items()]
    declared: list[str] = []
    while True:
        root["defaults"] = ["_self_", *({group: None} for group in declared), chosen]
        root["defaults"] += [{f"override hydra/{group}": None} for group in _UNUSED]
        (copy / "_root.yaml").write_text(yaml.safe_dump(root, sort_keys=False), encoding="utf-8")
        try:
            with initialize_config_dir(str(copy), version_base=None):
                return cast(dict[str, Any], OmegaConf.to_container(compose("_root", overrides)))
        except ConfigCompositionException as error:
            # Hydra overrides only a group that some file lists, and refuses one that two files list.
            unlisted = re.search(r"Could not override '([\w/-]+)'", str(error))
            if not unlisted or unlisted[1] in declared:
                raise
            declared.append(unlisted[1])


def _copy_all(files: ConfigFiles, copy: Path, also_read: Path) -> None:
    # The file of a solver or a measure holds its parameters, and is read when it runs.
    built_in = [*BUILT_IN, *(f"{name}@{version}" for name in BUILT_IN for version in BUILT_IN[name])]
    for key in CODE_KEYS:
        for name in (*(built_in if key == "solver" else ()), *files.group(key)):
            _write(copy / key / f"{name}.yaml", {_GROUPS: {key: {key: {name: None}}}})
    texts = {also_read: read_text(also_read)}
    contents = {}
    for group in ("", "experiment", *files.own_groups):
        for name, path in files.group(group).items():
            with suppress(InputError):  # if this one is needed, Hydra says that it is missing
                contents[group, name, path], texts[path] = read_mapping(path), read_text(path)
    for (group, name, path), content in contents.items():
        header = re.match(r"(?:\s*#.*\n)*?\s*#\s*@package\s+(\S+)", texts[path])
        package = header[1] if header and group != "experiment" else "_global_"
        if group in files.own_groups and package == "_global_":
            keys = {key: value for key, value in content.items() if key not in ("defaults", "hydra")}
            if not header and any(f"${{{group}." in text for text in texts.values()):
                content = {key: content[key] for key in content.keys() - keys.keys()}
                content |= {group: keys, _NAMESPACES: {group: None}}
            else:
                content |= {_GROUPS: {group: keys}}
        _write(copy / group / f"{name}.yaml", content, package)


def _write(path: Path, content: dict[str, Any], package: str = "_global_") -> None:
    content = {_HYDRA if key == "hydra" else key: value for key, value in content.items()}
    for entry in list(content["defaults"] if isinstance(content.get("defaults"), list) else ()):
        if plugin := re.search(r"(?<![\w/])/?hydra/([\w/]+)", str(entry)):
            content["defaults"].remove(entry)
            content[_HYDRA] = {plugin[1]: None}  # so that it is refused as any other `hydra` key is
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"# @package {package}\n{yaml.safe_dump(content, sort_keys=False)}", encoding="utf-8")


@contextmanager
def _own_hydra() -> Iterator[None]:
    """The caller may be a Hydra application itself."""
    shared = GlobalHydra.instance()
    callers, shared.hydra = shared.hydra, None
    try:
        yield
    finally:
        GlobalHydra.instance().hydra = callers
