"""Having Hydra follow the `defaults` lists, and OmegaConf merge the files that they name.

These are the two steps of `hydra.compose`. We take them one by one, because `compose` needs Hydra's global
state, which may be the calling program's, and does not tell which file set a key.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hydra._internal.config_repository import CachingConfigRepository, ConfigRepository
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.defaults_list import create_defaults_list
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.config_source import ConfigResult
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from minesweep.base.errors import InputError
from minesweep.model.axes import CODE_KEYS
from minesweep.runs.plan.config_files import ConfigFiles
from minesweep.runs.plan.overrides import UNSETS, canonical_key
from minesweep.runs.plan.parameters import is_built_in
from minesweep.runs.plan.yaml_files import AXES, read_mapping, read_text

_ROOT = "_root_"  # lists the file that the run starts from


class _Source(FileConfigSource):
    """A Hydra source of the presets and the user's files. A file with no `@package` header is global."""

    def __init__(self, files: ConfigFiles, start: Path, group: str) -> None:
        super().__init__("minesweep", "")
        self._files, self._start = files, {f"{group}/{start.name}".lstrip("/"): start}

    def is_group(self, config_path: str) -> bool:
        return bool(self._files.group(config_path))

    def is_config(self, config_path: str) -> bool:
        group, _, name = config_path.rpartition("/")
        return config_path == _ROOT or is_built_in(group, name) or bool(self._path(config_path))

    def load_config(self, config_path: str) -> ConfigResult:
        content: dict[str, Any] = {"defaults": [*self._start]} if config_path == _ROOT else {}
        package = None
        # Choosing a solver or a measure only names it. Its file is read if it runs.
        if (path := self._path(config_path)) and config_path.partition("/")[0] not in CODE_KEYS:
            content, package = read_mapping(path), self._get_header_dict(text := read_text(path))["package"]
            if not package and re.search(r"(?m)^# *@package +(?!_global_\s*$)", text):
                raise InputError(f"{path}: Hydra reads `# @package` only on the first line. Move it there.")
        if plugin := re.search(r"(?:'|override )/?hydra/(\w+)", str(content.get("defaults"))):
            content = {"hydra": {plugin[1]: "chosen"}}  # to be refused, as any other key of Hydra's is
        header: dict[str, str | None] = {"package": package or "_global_"}
        return ConfigResult(self.provider, self.path, OmegaConf.create(content), header)

    def list(self, config_path: str, results_filter: object) -> list[str]:
        return list(self._files.group(config_path))

    def _path(self, config_path: str) -> Path | None:
        group, _, name = config_path.removesuffix(".yaml").rpartition("/")
        return self._start.get(config_path) or self._files.group(group).get(name)


def merge(files: ConfigFiles, start: Path, group: str, choices: Mapping[str, str | None]) -> Any:
    """Compose a config from the file `start` of config group `group`, with `choices` of groups' options."""
    plain = ConfigRepository.__new__(ConfigRepository)  # with no search path, but our one source
    plain.sources = [_Source(files, start, group)]
    repository, merged, chosen = CachingConfigRepository(plain), OmegaConf.create(), dict[object, list[str]]()
    try:
        listed = create_defaults_list(repository, _ROOT, [], False, True).overrides.known_choices
        words = [f"{'+' * (at not in listed)}{at}='{to}'" if to else f"~{at}" for at, to in choices.items()]
        overrides = OverridesParser.create().parse_overrides(words)
        for default in create_defaults_list(repository, _ROOT, overrides, False, False).defaults:
            key, _, option = (name := str(default.config_path)).partition("/")
            content: Any = OmegaConf.to_container(repository.load_config(name).config)  # type: ignore[union-attr]
            if key in CODE_KEYS:
                chosen.setdefault((key, default.package), []).append(option)
                content = {key: chosen[key, default.package]}
            for parent in reversed(default.package.split(".")) if default.package else ():
                content = {parent: content}
            _refuse_hidden_keys(name, content, OmegaConf.to_container(merged))
            merged.merge_with(content)
    except MissingConfigException as error:
        raise InputError(f"{start}: `defaults` names {error.missing_cfg_file}, which is missing.") from None
    except RecursionError:
        raise InputError(f"{start} includes itself through `defaults`. Break the loop.") from None
    except (HydraException, OmegaConfBaseException, ValueError, TypeError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(cause if isinstance(error, InputError) else f"{start}: {cause}") from None
    return OmegaConf.to_container(merged)


def _refuse_hidden_keys(name: str, content: Any, earlier: Any) -> None:
    """Raise `InputError` if the file `name` sets a key that would have no effect.

    A key has no effect if a part or a case in `earlier`, the files merged so far, overrides it.
    """

    def keys(node: Any) -> dict[str, Any]:
        return {canonical_key(str(key)): node[key] for key in node} if isinstance(node, dict) else {}

    for part, body in keys(earlier.get("parts", {"": earlier})).items():  # a file may be its one part
        own = keys(keys(content.get("parts")).get(part) if part else content)
        body = {key: value for key, value in keys(body).items() if key not in own}
        cases = [keys(case) for case in body["cases"]] if isinstance(body.get("cases"), list) else []
        for stronger, weaker in ((body, keys(content)), *((case, keys(content) | own) for case in cases)):
            hides = {other for key in stronger for other in (key, *UNSETS.get(key, ()))}
            if hidden := [key for key in weaker if key in hides and key.partition(".")[0] in AXES]:
                raise InputError(
                    f"{name} sets {hidden[0]}, but an earlier file hides it in {part or 'its cases'}. "
                    "Change that part or its cases, or set the key for all parts under hydra.sweeper.params."
                )
