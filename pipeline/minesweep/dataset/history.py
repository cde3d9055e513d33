"""The commands that filled a run folder, each with the config that makes its points again."""

import re
from contextlib import suppress
from dataclasses import replace
from math import inf

import yaml

from minesweep.dataset.index import checksum
from minesweep.dataset.privacy import scrub, scrub_config, secrets_in
from minesweep.runs.store import RunFolder
from minesweep.runs.store.manifest import RunRecord

PINNED_LINE = "# As the first release stored it, but that its solvers' versions are written out.\n"

_FIRST_SOLVERS = re.compile(r"""(?<![^\s,(\['"])(safest|fast|best)(?![^\s,)\]'"])""", re.IGNORECASE)


def runs_with_configs(folder: RunFolder) -> list[RunRecord]:
    """Copies of its records. A folder of the first release has only the last config, in a file."""
    file = folder.path / "config.yaml"
    last = {checksum(file): pinned(file.read_text("utf-8", "replace"))} if file.is_file() else {}
    return [replace(run, config=run.config or last.get(run.config_sha256)) for run in folder.manifest.runs]


def public_runs(folder: RunFolder) -> list[RunRecord]:
    secrets = secrets_in(folder.points.values())
    return [
        replace(
            run, command=scrub(run.command, secrets), config=run.config and scrub_config(run.config, secrets)
        )
        for run in runs_with_configs(folder)
    ]


def pinned(config: str) -> str | None:
    """A config of the first release, where `best` meant what is now `best@1`. None if it cannot be read."""
    with suppress(yaml.YAMLError):
        content = _pinned(yaml.safe_load(config))
        text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=inf)
        return f"# @package _global_\n{PINNED_LINE}{text}"
    return None


def _pinned(value: object, key: object = None) -> object:
    match value:
        case dict():
            return {name: _pinned(item, name) for name, item in value.items()}
        case list():
            return [_pinned(item, key) for item in value]
        case str() if key == "solver":
            return _FIRST_SOLVERS.sub(r"\1@1", value)
    return value
