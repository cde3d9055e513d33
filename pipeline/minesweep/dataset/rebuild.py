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
from minesweep.dataset.contents import public_runs
from minesweep.dataset.privacy import scrub
from minesweep.present.markdown import escape
from minesweep.runs.store import RunFolder
from minesweep.runs.store.manifest import RunRecord

_OWN_FILES = re.compile(r"--config-(dir|name)|experiment=\S*\.ya?ml\b|_target_", re.IGNORECASE)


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
    def command(self) -> str:
        if self.names_own_files and self.run.config:
            return f"minesweep run --config-dir conf experiment={self.experiment}"
        return self.run.command


def steps(folder: RunFolder) -> list[Step]:
    """The runs whose results the folder holds, in order, and each of them once."""
    standing = {request.run for request in folder.requests.values()}
    runs = [run for index, run in enumerate(public_runs(folder)) if run.finished or index in standing]
    with_config = {run.command for run in runs if run.config}
    distinct = {
        (run.command, run.config): run for run in runs if run.config or run.command not in with_config
    }
    return [
        Step(run, "rebuild" if len(distinct) == 1 else f"rebuild_{number}")
        for number, run in enumerate(distinct.values(), 1)
    ]


def instructions(folder: RunFolder) -> str:
    taken = steps(folder)
    releases = dict.fromkeys(_release(step) for step in taken)
    lines = []
    for step in taken:
        lines += [f"# with minesweep {_release(step)}"] * (len(releases) > 1) + step.command.splitlines()
    # An indented block has no fence that a user's text could close.
    parts = [
        f"{_software(list(releases))} Then, in a copy of this dataset, this makes the same rows again, "
        "`cpu_seconds` aside:",
        "\n".join(f"    {line}" for line in lines),
    ]
    notes = {
        "Give all of them the same `out=`.": len(taken) > 1,
        "`conf/experiment/` has the whole config of each command.": all(step.run.config for step in taken),
        "A command that names the author's own files needs those too.": any(
            step.names_own_files and not step.run.config for step in taken
        ),
        "The author's own code must be at hand, and marks such as `<path>` filled in.": any(
            point.has_own_code for point in folder.points.values()
        ),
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


def _release(step: Step) -> str:
    return " ".join(step.run.versions.get("minesweep", __version__).split())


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
