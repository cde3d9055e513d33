"""What the card tells a stranger who wants to compute the dataset again, or to cite it."""

import json
import re
import subprocess
from contextlib import suppress
from importlib import metadata
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from minesweep import __version__
from minesweep.dataset.history import PINNED_LINE, public_runs
from minesweep.dataset.privacy import scrub
from minesweep.present.markdown import escape
from minesweep.runs.store import RunFolder
from minesweep.runs.store.manifest import RunRecord

_OWN_FILES = re.compile(r"--config-(dir|name)|experiment=\S*\.ya?ml\b|_target_", re.IGNORECASE)
_WITHOUT_ROWS = re.compile(r"keep_rows\W+(false|no|off|0)\b", re.IGNORECASE)


class Step(NamedTuple):
    run: RunRecord
    experiment: str  # the name of its config in the dataset

    @property
    def config_path(self) -> str:
        return f"conf/experiment/{self.experiment}.yaml"

    @property
    def names_own_files(self) -> bool:
        return bool(_OWN_FILES.search(f"{self.run.command} {self.run.config}"))

    @property
    def is_pinned(self) -> bool:
        """Its command would now mean other solvers, or a preset that has grown. Its config does not."""
        return PINNED_LINE in (self.run.config or "")

    @property
    def release(self) -> str:
        """The one that takes `command`."""
        return __version__ if self.is_pinned else _release(self.run)

    @property
    def command(self) -> str:
        if self.is_pinned or (self.names_own_files and self.run.config):
            return f"minesweep run --config-dir conf experiment={self.experiment}"
        return self.run.command


def steps(folder: RunFolder) -> list[Step]:
    """The runs whose results the folder holds, in order, and each of them once."""
    standing = {request.run for request in folder.requests.values()}
    runs = public_runs(folder)
    with_config = {run.command for run in runs if run.config}
    distinct = {
        (run.command, run.config, _release(run)): run
        for index, run in enumerate(runs)
        if index in standing or (run.finished and (run.config or run.command not in with_config))
    }
    ordered = list(distinct.values())
    if not _has_rows_after_totals(folder):  # a merge prefers rows, but a run adds none to trials that it has
        ordered.sort(key=lambda run: bool(_WITHOUT_ROWS.search(run.config or run.command)))
    # One without a config needs the first release, which cannot add to a later one's folder.
    ordered.sort(key=lambda run: bool(run.config))
    return [
        Step(run, "rebuild" if len(ordered) == 1 else f"rebuild_{number}")
        for number, run in enumerate(ordered, 1)
    ]


def _has_rows_after_totals(folder: RunFolder) -> bool:
    mixed = {at for at, totals in folder.totals.items() if 0 < totals.trials_with_rows < totals.trials}
    shards = (shard for kind in {folder.points[at].kind for at in mixed} for shard in folder.shards(kind))
    return any(shard.point.id in mixed and shard.start == 0 and shard.rows is None for shard in shards)


def instructions(folder: RunFolder) -> str:
    taken = steps(folder)
    releases = dict.fromkeys(step.release for step in taken)
    lines = []
    for step in taken:
        lines += [f"# with minesweep {step.release}"] * (len(releases) > 1) + step.command.splitlines()
    # An indented block has no fence that a user's text could close.
    parts = [
        f"{_software(list(releases))} Then, in a copy of this dataset, this makes the same rows again, "
        "`cpu_seconds` aside:",
        "\n".join(f"    {line}" for line in lines),
    ]
    has_own_code = any(point.has_own_code for point in folder.points.values())
    notes = {
        "Give all of them the same `out=`.": len(taken) > 1,
        "`conf/experiment/` has the whole config of each command.": all(step.run.config for step in taken),
        "A command that names the author's own files needs those too.": any(
            step.names_own_files and not step.run.config for step in taken
        ),
        "Columns that the first release did not store come back filled in.": any(
            step.is_pinned for step in taken
        ),
        "The author's own code must be at hand, and marks such as `<path>` filled in.": has_own_code,
        "So must the files under `conf/solver/`, of which the first release kept no copy.": has_own_code
        and any(step.is_pinned and "--config-dir" in step.run.command for step in taken),
    }
    return "\n\n".join(filter(None, [*parts, " ".join(note for note, holds in notes.items() if holds)]))


def bibtex(folder: RunFolder, repo: str | None) -> str:
    """The only author that we know is the account that publishes."""
    years = [run.started[:4] for run in folder.manifest.runs if re.match(r"\d{4}", run.started)]
    owner, _, name = (repo or "").replace("_", r"\_").partition("/")
    fields = {
        "title": f"Minesweeper experiments: {name}" if repo else "Minesweeper experiments",
        "author": f"{{{owner}}}" if repo else None,
        "year": max(years, default=None),
        "url": f"https://huggingface.co/datasets/{repo}" if repo else None,
        "note": f"Dataset, published with minesweep {__version__}",
    }
    key = re.sub(r"\W+", "_", repo or "minesweeper_experiments")
    body = "".join(f"  {field} = {{{value}}},\n" for field, value in fields.items() if value)
    return f"```bibtex\n@misc{{{key},\n{body}}}\n```"


def _release(run: RunRecord) -> str:
    return " ".join(run.versions.get("minesweep", __version__).split())


def _software(releases: list[str]) -> str:
    address = _source_address()
    source = f"its source, `git clone {address}`," if address else "a copy of its source"
    return (
        f"Get minesweep {escape(' and '.join(releases))}: take {source} at that version, and run "
        "`pip install .` there, with Python 3.11 or later."
    )


def _source_address() -> str | None:
    """Where this installation was cloned from, if that is an address that anyone may be shown."""
    address = ""
    with suppress(KeyError, OSError, ValueError, metadata.PackageNotFoundError):
        address = json.loads(metadata.distribution("minesweep").read_text("direct_url.json") or "")["url"]
        if address.startswith("file:"):
            command = ["git", "-C", url2pathname(urlsplit(address).path), "remote", "get-url", "origin"]
            address = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return _shown(address)


def _shown(address: str) -> str | None:
    address = re.sub(r"^git@([\w.-]+):", r"https://\1/", address)
    return address if re.fullmatch(r"https://[\w./~-]+", address) and scrub(address) == address else None
