"""Finding an experiment's files and composing them with Hydra."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from minesweep.base.errors import InputError, unknown
from minesweep.runs.plan.yaml_files import read_mapping, read_text

_PACKAGE = Path(__file__).resolve().parents[2]
BUILT_IN_CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
SUFFIXES = (".yaml", ".yml")
_CHOSEN = "_chosen"


@dataclass(frozen=True)
class ConfigFiles:
    """The presets, and the user's own directory, whose files win."""

    user_dir: Path | None = None

    def __post_init__(self) -> None:
        if self.user_dir and not self.user_dir.is_dir():
            raise InputError(
                f"--config-dir {self.user_dir} is not a directory. Name the one that holds experiment/."
            )

    def group(self, name: str) -> dict[str, Path]:
        folders = [BUILT_IN_CONF / name]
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

    def solver(self, name: str) -> tuple[str, dict[str, Any]] | None:
        """The name and keys of a solver's file, if it has one."""
        if not (path := _find(name, self.group("solver"))):
            return None
        read_mapping(path)  # for its messages: a solver's parameters do keep YAML's types
        with _explaining(path):
            keys = OmegaConf.to_container(OmegaConf.create(read_text(path)), resolve=True)
        return path.stem, cast(dict[str, Any], keys)

    def compose(self, experiment: Path, overrides: Mapping[str, Any]) -> dict[str, Any]:
        """`overrides` are there for interpolations such as `${seed}` to see."""
        # Hydra reads a copy in which encodings, line ends and the package header are put right.
        with tempfile.TemporaryDirectory() as copy, _explaining(experiment), _own_hydra():
            root = Path(copy)
            (root / "experiment").mkdir()
            (root / "config.yaml").write_bytes((BUILT_IN_CONF / "config.yaml").read_bytes())
            chosen = read_mapping(experiment)
            _write_global(root / "experiment" / f"{_CHOSEN}.yaml", chosen)
            if "defaults" in chosen:
                for name, path in self.group("experiment").items():
                    with suppress(InputError):  # if this one is needed, Hydra says that it is missing
                        _write_global(root / "experiment" / f"{name}.yaml", read_mapping(path))
            search = [f"hydra.searchpath=['file://{self.user_dir.resolve()}']"] if self.user_dir else []
            with initialize_config_dir(str(root), version_base=None):
                config = compose(
                    "config", [f"experiment={_CHOSEN}", *(search if "defaults" in chosen else [])]
                )
            written = cast(dict[str, Any], OmegaConf.to_container(config))
            if "${" not in repr(written):
                return written
            seen = OmegaConf.create({**written, **overrides})
            resolved = cast(dict[str, Any], OmegaConf.to_container(seen, resolve=True))
            return {key: resolved[key] for key in written}


def _find(name: str, known: Mapping[str, Path]) -> Path | None:
    loosely = {stem.lower().replace("-", "_"): path for stem, path in known.items()}
    return known.get(name) or loosely.get(name.lower().replace("-", "_"))


def _write_global(path: Path, content: Mapping[str, Any]) -> None:
    path.write_text("# @package _global_\n" + yaml.safe_dump(content, sort_keys=False), encoding="utf-8")


@contextmanager
def _own_hydra() -> Iterator[None]:
    """The caller may be a Hydra application itself."""
    shared = GlobalHydra.instance()
    callers, shared.hydra = shared.hydra, None
    try:
        yield
    finally:
        GlobalHydra.instance().hydra = callers


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except MissingConfigException as error:
        raise InputError(
            f"{path}: `defaults` names {error.missing_cfg_file}, which is missing or is not valid YAML. "
            "Check that file, and --config-dir."
        ) from None
    except RecursionError:
        raise InputError(
            f"{path} refers to itself, through `defaults` or an anchor. Break the loop."
        ) from None
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        cause = str(error).strip().splitlines()[0].replace(f"experiment/{_CHOSEN}", path.stem)
        raise InputError(f"{path}: {cause}") from None
