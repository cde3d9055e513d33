"""The arguments of `minesweep run`, taken apart."""

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from minesweep.base.errors import InputError
from minesweep.runs.plan.config_files import SUFFIXES
from minesweep.runs.plan.sweeps import split_mapping

RUN_DIR = "hydra.run.dir"
PLACE_KEYS = ("out", "cluster", "workers")  # they decide where a run happens, never its results


@dataclass
class Overrides:
    """A value of None unsets its key."""

    values: dict[str, str | None] = field(default_factory=dict)
    config_dir: Path | None = None
    config_name: str | None = None
    objects: dict[str, object] = field(default_factory=dict)  # solvers and measures from Python, by name

    @classmethod
    def parse(cls, arguments: Iterable[str]) -> "Overrides":
        overrides, remaining = cls(), iter(arguments)
        for argument in remaining:
            if not isinstance(argument, str):
                raise InputError(f"an override is text such as 'trials=1e5', not {argument!r}.")
            key, equals, value = argument.partition("=")
            if key in ("--config-dir", "-cd"):
                overrides.config_dir = Path(value if equals else _next(key, remaining)).expanduser()
            elif key in ("--config-name", "-cn"):
                overrides.config_name = value if equals else _next(key, remaining)
            elif key.lstrip("+") == "hydra.sweeper.params" and value.startswith("{"):
                overrides.values |= {
                    f"hydra.sweeper.params.{at}": text for at, text in split_mapping(key, value)
                }
            elif key.startswith("~"):
                overrides.values[canonical_key(key[1:])] = None
            elif equals:
                unset = value.strip().lower() in ("null", "none")
                overrides.values[canonical_key(key.lstrip("+"))] = None if unset else value
            elif argument not in ("-m", "--multirun"):
                raise InputError(
                    f"{argument!r} is not KEY=VALUE. Write, say, experiment=games or board=beginner,expert, "
                    "with no spaces, or with quotes around the whole."
                )
        return overrides

    def command(self, private: bool) -> str:
        """As a shell command. Unless `private`, without places, paths or a program's command."""
        if private and self.objects:  # no command can name them
            alone = ", workers=0" * (self.values.get("workers") == "0")
            return f"minesweep.run(...{alone}), as before"
        words = ["minesweep", "run"]
        if self.config_dir:
            words += ["--config-dir", str(self.config_dir) if private else "DIR"]
        if self.config_name:
            words += ["--config-name", self.config_name if private else Path(self.config_name).name]
        for key, value in self.values.items():
            text = "null" if value is None else value
            if private:
                words.append(f"{key}={text}")
            elif key == "experiment" and text.lower().endswith(SUFFIXES):
                words.append(f"{key}={Path(text).name}")
            elif key not in (*PLACE_KEYS, RUN_DIR):
                words.append(f"{without_programs(key)}={without_programs(text)}")
        return shlex.join(words)


def canonical_key(key: str) -> str:
    """Lower case, but for the names of the user's parts, solvers and parameters."""
    first, dot, rest = re.sub(r"^hydra/", "hydra.", key.strip()).partition(".")
    return first.lower().replace("-", "_") + dot + rest


def without_programs(text: str) -> str:
    """A program's command may hold a path or a secret, so it is never stored."""
    start = re.search("exec:", text, re.IGNORECASE)
    return text[: start.start()].rstrip("'\"").lstrip("[") + "exec:COMMAND" if start else text


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _next(option: str, remaining: Iterator[str]) -> str:
    if (value := next(remaining, None)) is None:
        raise InputError(f"{option} needs a value after it.")
    return value
