"""The parts of the dataset card (README) on how to compute the dataset again and how to cite it."""

import re
from collections.abc import Sequence

from minesweep import __version__
from minesweep.present.markdown import escape
from minesweep.runs.public.rules import WITHHELD
from minesweep.runs.store import Store
from minesweep.runs.store.manifest import RunRecord

_NEEDS_CONFIG = re.compile(rf"--config-(dir|name)|experiment=\S*\.ya?ml\b|_target_|{WITHHELD}", re.IGNORECASE)
_WITHOUT_ROWS = re.compile(r"keep_rows\W+(false|no|off|0)\b", re.IGNORECASE)
_TEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_"}
    | {
        letter: f"\\text{name}{{}}"
        for letter, name in zip(
            "\\{}~^<>",
            ["backslash", "braceleft", "braceright", "asciitilde", "asciicircum", "less", "greater"],
            strict=True,
        )
    }
)


def configs(folder: Store) -> dict[str, str]:
    """Map paths under `conf/experiment/` to the YAML configs of the runs that rebuild the dataset."""
    return {f"conf/experiment/{name}.yaml": run.config for name, run in _runs(folder).items() if run.config}


def instructions(folder: Store) -> str:
    runs = _runs(folder)
    releases = dict.fromkeys(map(_release, runs.values()))
    lines = []
    for name, run in runs.items():
        if len(releases) > 1:
            lines.append(f"# with minesweep {_release(run)}")
        if run.config and _NEEDS_CONFIG.search(f"{run.command} {run.config}"):
            lines.append(f"minesweep run --config-dir conf experiment={name}")
        else:
            lines += run.command.splitlines()
    notes = {
        "Give all of them the same `out=`.": len(runs) > 1,
        "`conf/experiment/` has the whole config of each command.": all(run.config for run in runs.values()),
        "The author's own code must be at hand, and each `<withheld>` and `COMMAND` filled in.": any(
            point.has_own_code for point in folder.points.values()
        ),
    }
    parts = (
        f"Get minesweep {escape(' and '.join(releases))}: take its source at that version, and run "
        "`pip install .` there. Then, in a copy of this dataset, this makes the same rows again, "
        "`cpu_seconds` aside:",
        "\n".join(f"    {line}" for line in lines),  # indented, since a user's text could close a fence
        " ".join(note for note, holds in notes.items() if holds),
    )
    return "\n\n".join(filter(None, parts))


def _runs(folder: Store) -> dict[str, RunRecord]:
    """Return the distinct runs that rebuild the dataset, in order, by config name (`rebuild_1`...)."""
    last_asked = {request.run for request in folder.requests.values()}
    distinct = {
        (run.command, run.config, _release(run)): run
        for index, run in enumerate(folder.runs)
        if run.finished or index in last_asked
    }
    runs = list(distinct.values())
    # A run adds no rows to trials that are stored without them, so the runs that keep rows go first.
    if not _has_rows_after_totals(folder):
        runs.sort(key=lambda run: bool(_WITHOUT_ROWS.search(run.config or run.command)))
    return {"rebuild" if len(runs) == 1 else f"rebuild_{number}": run for number, run in enumerate(runs, 1)}


def _has_rows_after_totals(folder: Store) -> bool:
    """Tell whether some setting has only totals for its first trials, but a row per trial for later ones."""
    mixed = {at for at, totals in folder.totals.items() if 0 < totals.trials_with_rows < totals.trials}
    shards = (shard for kind in {folder.points[at].kind for at in mixed} for shard in folder.shards(kind))
    return any(shard.point.id in mixed and shard.start == 0 and shard.rows is None for shard in shards)


def bibtex(folder: Store, repo: str | None, title: str, authors: Sequence[str]) -> str:
    """Write the dataset's BibTeX entry. Without `authors`, the author is the account that publishes."""
    years = [run.started[:4] for run in folder.runs if re.match(r"\d{4}", run.started)]
    owner = (repo or "").partition("/")[0]
    fields = {
        "title": _tex(title),
        "author": " and ".join(map(_tex, authors)) or (owner and f"{{{_tex(owner)}}}"),
        "year": max(years, default=None),
        "url": f"https://huggingface.co/datasets/{repo}" if repo else None,
        "note": f"Dataset, published with minesweep {__version__}",
    }
    key = re.sub(r"\W+", "_", repo or "minesweeper_experiments")
    body = "".join(f"  {field} = {{{value}}},\n" for field, value in fields.items() if value)
    return f"```bibtex\n@misc{{{key},\n{body}}}\n```"


def _tex(text: str) -> str:
    """Put text on one line, and escape the characters that mean something to TeX."""
    return " ".join(text.split()).translate(_TEX)


def _release(run: RunRecord) -> str:
    return " ".join(run.versions.get("minesweep", __version__).split())
