"""Parsing the arguments of `minesweep run`, and writing them back as a command."""

import json
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from minesweep.base.errors import InputError
from minesweep.model.axes import CODE_KEYS
from minesweep.model.resources import RESOURCE_KEYS
from minesweep.runs.plan.config_files import SUFFIXES
from minesweep.runs.plan.interpolation import escaped

RUN_DIR = "hydra.run.dir"
# These decide where a run happens, and never its results.
PLACE_KEYS = ("out", "cluster", "workers", *RESOURCE_KEYS)
UNSETS = {  # setting a key cancels the listed keys wherever those were set with lower priority
    "mines": ["density", "crossing", "crossing_of"],
    "density": ["mines", "crossing", "crossing_of"],
    "crossing": ["mines", "density", "trials"],
    "decide": ["trials"],
}
DROPPED = object()  # the value of a parameter under `~`
_OPTIONS = ("--config-dir", "-cd", "--config-name", "-cn")


class Argument(str):
    """The text after `KEY=`, which Hydra's grammar has yet to read."""


@dataclass
class Overrides:
    values: dict[str, str | None] = field(default_factory=dict)  # as typed. None is `~key`
    config_dir: Path | None = None
    config_name: str | None = None
    keywords: dict[str, Any] = field(default_factory=dict)  # Python values, from `minesweep.run`

    @classmethod
    def parse(cls, arguments: Iterable[str]) -> "Overrides":
        overrides, remaining = cls(), iter(arguments)
        for argument in remaining:
            if not isinstance(argument, str):
                raise InputError(f"an override is text such as 'trials=1e5', not {argument!r}.")
            key, equals, value = argument.partition("=")
            if key in _OPTIONS and not (value := value if equals else next(remaining, "")):
                raise InputError(f"{key} needs a value after it.")
            if key in _OPTIONS[:2]:
                overrides.config_dir = Path(value).expanduser()
            elif key in _OPTIONS:
                overrides.config_name = value
            elif key.startswith("~"):
                overrides.values[canonical_key(key[1:])] = None
            elif equals:
                key = canonical_key(key.lstrip("+"))
                unset = value.strip().lower() == "null" and not is_parameter(key)
                overrides.values[key] = None if unset else value
            elif argument not in ("-m", "--multirun"):
                raise InputError(
                    f"{argument!r} is not KEY=VALUE. Write, say, experiment=games or board=beginner,expert, "
                    "with no spaces, or with quotes around the whole."
                )
        return overrides

    @property
    def given(self) -> dict[str, Any]:
        return {**escaped(self.keywords), **{key: as_argument(key, at) for key, at in self.values.items()}}

    def command(self, private: bool) -> str:
        """Return the shell command that these overrides stand for.

        Unless `private`, omit the `PLACE_KEYS`, the folders in paths, and the commands of external programs.
        """
        objects = {key for key in self.keywords if key.endswith("._target_")}
        spelled = {key: _spelled(each) for key, each in self.keywords.items() if key not in objects}
        values = spelled | self.values
        if private and objects:  # no command can name them
            return f"minesweep.run(...{', workers=0' * (values.get('workers') == '0')}), as before"
        words = ["minesweep", "run"]
        if self.config_dir:
            words += ["--config-dir", str(self.config_dir) if private else "DIR"]
        if self.config_name:
            words += ["--config-name", self.config_name if private else Path(self.config_name).name]
        for key, text in values.items():
            if text is None:
                words.append(f"~{key if private else without_programs(key)}")
            elif private:
                words.append(f"{key}={text}")
            elif key == "experiment" and unquoted(text).lower().endswith(SUFFIXES):
                words.append(f"{key}={Path(unquoted(text)).name}")
            elif key.endswith(".command"):
                words.append(f"{key}=COMMAND")
            elif key not in (*PLACE_KEYS, RUN_DIR):
                words.append(f"{without_programs(key)}={without_programs(text)}")
        return shlex.join(words)


def as_argument(key: str, text: str | None) -> Any:
    """Wrap the text after `KEY=` as an `Argument`, to be parsed later by Hydra's grammar.

    An output folder and an `exec:` command stay as typed. None (`~KEY`) becomes `DROPPED` for a parameter.
    """
    if text is None:
        return DROPPED if is_parameter(key) else None
    if key == "out" or (key.endswith("solver") and "exec:" in text.lower()):
        return escaped(str(text))
    return Argument(text)


def canonical_key(key: str) -> str:
    """Lower-case a key's first dotted component and turn its `-` into `_`, unless it starts with `_`."""
    first, dot, rest = re.sub(r"^hydra/", "hydra.", key.strip()).partition(".")
    return (first if first.startswith("_") else first.lower().replace("-", "_")) + dot + rest


def is_parameter(key: str) -> bool:
    """Tell whether a key is `solver.NAME.PARAM` or `measure.NAME.PARAM`, for all parts or for one."""
    key = re.sub(r"^parts\.[^.]+\.", "", key)
    return key.partition(".")[0] in CODE_KEYS and key.count(".") >= 2


def without_programs(text: str) -> str:
    """Blank out a program's command, which may hold a path or a secret and so is never stored."""
    start = re.search("exec:", text, re.IGNORECASE)
    return text[: start.start()].rstrip("'\"").lstrip("[") + "exec:COMMAND" if start else text


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _spelled(value: Any) -> str:
    """Spell a Python value as one would type it after `KEY=`, for the command that a run records."""
    if isinstance(value, list):
        return f"[{','.join(map(_spelled, value))}]"
    if isinstance(value, dict):
        return f"{{{','.join(f'{name}:{_spelled(item)}' for name, item in value.items())}}}"
    if not isinstance(value, str):
        return json.dumps(value, default=str)
    is_word = re.fullmatch(r"(?!(true|false|null|nan|inf)$)[a-z_][\w./:@-]*", value, re.IGNORECASE | re.ASCII)
    return value if is_word else "'" + re.sub(r"(\\*)'", r"\1\1\\'", escaped(value)) + "'"
