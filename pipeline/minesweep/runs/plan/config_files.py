"""Finding the files of experiments, solvers and the user's own config groups."""

from pathlib import Path

from minesweep.base.errors import InputError, unknown
from minesweep.model.axes import CODE_KEYS

_PACKAGE = Path(__file__).resolve().parents[2]
BUILT_IN_CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
SUFFIXES = (".yaml", ".yml")
_NO_GROUPS = ("experiment", "hydra", "out", "cluster", "workers", *CODE_KEYS)


class ConfigFiles:
    """The built-in config files and those in the user's directory, which win where names are equal."""

    def __init__(self, user_dir: Path | None = None) -> None:
        if user_dir and not user_dir.is_dir():
            raise InputError(f"--config-dir {user_dir} is no directory. Name the one that holds experiment/.")
        self.user_dir = user_dir
        folders = [folder.name for folder in sorted(user_dir.glob("[!._]*/"))] if user_dir else []
        self.own_groups = [name for name in folders if name not in _NO_GROUPS and self.group(name)]

    def group(self, name: str) -> dict[str, Path]:
        """Map the names of a group's files to their paths. The group "" is the user's directory itself."""
        folders = [BUILT_IN_CONF / name] if name else []
        if self.user_dir:
            folders += [self.user_dir] * (name == "experiment") + [self.user_dir / name]
        files = (path for folder in folders for path in sorted(folder.glob("[!.]*")))
        return {path.stem: path for path in files if path.suffix.lower() in SUFFIXES}

    def find(self, group: str, name: str) -> Path | None:
        """Find a config group's file by name, ignoring letter case and the difference between `-` and `_`."""
        known = self.group(group)
        loosely = {stem.lower().replace("-", "_"): path for stem, path in known.items()}
        return known.get(name) or loosely.get(name.lower().replace("-", "_"))

    def experiment(self, name: str) -> Path:
        """Return the file that `name` means: a preset, one of the user's experiments, or a path."""
        known = self.group("experiment")
        if name.lower().endswith(SUFFIXES):
            if Path(name).is_file():
                return Path(name)
            if Path(name).stem not in known or Path(name).name != name:
                raise InputError(f"experiment={name}: there is no such file. Check the path.")
            name = Path(name).stem
        if "," in name:
            raise InputError(f"experiment={name}: a run has one experiment. Run them in turn, with one out=.")
        if path := self.find("experiment", name):
            return path
        raise unknown("experiment", name, known)
