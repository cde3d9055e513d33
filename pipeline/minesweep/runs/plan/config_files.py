"""Finding the files of experiments, solvers and the user's own config groups."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from omegaconf import OmegaConf

from minesweep.base.errors import InputError, unknown
from minesweep.model.axes import CODE_KEYS
from minesweep.runs.plan.yaml_files import explaining, read_mapping, read_text

T = TypeVar("T")

_PACKAGE = Path(__file__).resolve().parents[2]
BUILT_IN_CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
SUFFIXES = (".yaml", ".yml")
STORED_FILES = "_files"  # under this key a run's stored config holds its solvers' and measures' files


@dataclass(frozen=True)
class ConfigFiles:
    """The presets, and the user's own directory, whose files win."""

    user_dir: Path | None = None
    objects: Mapping[str, object] = field(default_factory=dict)  # each stands in for a file with a `_target_`
    experiment_file: Path | None = None

    def __post_init__(self) -> None:
        if self.user_dir and not self.user_dir.is_dir():
            raise InputError(
                f"--config-dir {self.user_dir} is not a directory. Name the one that holds experiment/."
            )

    @cached_property
    def own_groups(self) -> list[str]:
        folders = sorted(self.user_dir.glob("[!._]*/")) if self.user_dir else []
        names = (folder.name for folder in folders if folder.name not in ("experiment", "hydra", *CODE_KEYS))
        return [name for name in names if self.group(name)]

    def group(self, name: str) -> dict[str, Path]:
        """With no name, the files at the top of the user's directory."""
        folders = [BUILT_IN_CONF / name] if name else []
        if self.user_dir:
            folders += (
                [self.user_dir, self.user_dir / name] if name == "experiment" else [self.user_dir / name]
            )
        files = (path for folder in folders for path in sorted(folder.glob("[!.]*")))
        return {path.stem: path for path in files if path.suffix.lower() in SUFFIXES}

    def experiment(self, name: str) -> Path:
        """The file of a preset, of the user's experiment, or at a path."""
        known = self.group("experiment")
        if name.lower().endswith(SUFFIXES):
            if Path(name).is_file():
                return Path(name)
            if Path(name).stem not in known or Path(name).name != name:
                raise InputError(f"experiment={name}: there is no such file. Check the path.")
            name = Path(name).stem
        if "," in name:
            raise InputError(f"experiment={name}: a run has one experiment. Run them in turn, with one out=.")
        if path := _find(name, known):
            return path
        raise unknown("experiment", name, known)

    def code(self, group: str, name: str) -> tuple[str, dict[str, Any]] | None:
        """The name and keys of a solver's or a measure's file, if it has one."""
        if name in self.objects:
            return name, {"_target_": self.objects[name]}
        path = _find(name, self.group(group))
        if path is None or path.is_relative_to(BUILT_IN_CONF):
            stored = self._stored.get(group, {})
            if found := _find(name, {stem: stem for stem in stored}):
                return found, stored[found]
        return (path.stem, _typed(path, resolve=True)) if path else None

    @cached_property
    def _stored(self) -> dict[str, dict[str, dict[str, Any]]]:
        """By group and name, the files that the experiment's own file holds."""
        if not self.experiment_file or STORED_FILES not in read_mapping(self.experiment_file):
            return {}
        stored = _typed(self.experiment_file, resolve=False)[STORED_FILES]
        try:
            return {
                group: {name: {**keys} for name, keys in files.items()} for group, files in stored.items()
            }
        except (AttributeError, TypeError):
            raise InputError(
                f"{self.experiment_file}: {STORED_FILES} is for the files that a run stores. Rename it."
            ) from None


def _typed(path: Path, resolve: bool) -> dict[str, Any]:
    read_mapping(path)  # for its messages: parameters do keep YAML's types
    with explaining(path):
        return cast(
            dict[str, Any], OmegaConf.to_container(OmegaConf.create(read_text(path)), resolve=resolve)
        )


def _find(name: str, known: Mapping[str, T]) -> T | None:
    loosely = {stem.lower().replace("-", "_"): path for stem, path in known.items()}
    return known.get(name) or loosely.get(name.lower().replace("-", "_"))
