"""The dataset that publishing is about to put in place, and what that means for the one that is there."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from minesweep.base.errors import InputError, MinesweepError
from minesweep.base.wording import plural, printable
from minesweep.dataset import licences
from minesweep.dataset.as_run import as_run
from minesweep.dataset.export import export
from minesweep.dataset.index import INDEX, checksum
from minesweep.dataset.merge.pooling import Source, merge
from minesweep.dataset.preflight import open_every_config
from minesweep.dataset.sources import Dataset, Files
from minesweep.model.tally import Totals
from minesweep.runs.store import RunFolder
from minesweep.runs.store.opening import open_for_writing

_PUBLISHED = "the published dataset"
_MOST_LISTED = 30


@dataclass
class Draft:
    source: RunFolder | Dataset
    asked_licence: str | None
    extend: bool
    repo: str | None = None
    licence: str = licences.DEFAULT
    notes: list[str] = field(default_factory=list)
    _good_for: set[str | None] = field(default_factory=set)  # the indexes that it may replace, by checksum

    def build(self, scratch: Path, present: Files | None) -> Path:
        """The export that should replace `present`. It is made again only if what it extends has changed."""
        exported = scratch / "dataset"
        base = Dataset(present, _PUBLISHED) if self.extend and present and present.has(INDEX) else None
        version = base.files.checksum(INDEX) if base else None
        if version not in self._good_for:
            shutil.rmtree(scratch, ignore_errors=True)
            exported.mkdir(parents=True)
            self.licence = self._licence(base)
            folder = self._pooled(scratch / "run", base)
            open_every_config(exported, export(folder, exported, self.licence, self.repo))
            self._good_for = {version, checksum(exported / INDEX)}
        return exported

    def dropped(self, present: Files | None, kept_in: str) -> Iterator[str]:
        """What replacing `present` takes out of it. `kept_in` is a sentence that says where that stays."""
        if self.extend or present is None or not present.has(INDEX):
            return
        try:
            published, new = as_run(Dataset(present, _PUBLISHED)), as_run(self.source)
            losses = {at: _loss(had, new.totals.get(at)) for at, had in published.totals.items()}
        except (MinesweepError, OSError):
            yield f"What was published cannot be read, so what this drops is not known. {kept_in}"
            return
        lost = [
            printable(f"drop    {published.points[at]}{loss}")
            for at, loss in losses.items()
            if loss is not None
        ]
        yield from lost[:_MOST_LISTED]
        if len(lost) > _MOST_LISTED:
            yield f"drop    and {len(lost) - _MOST_LISTED:,} more"
        if lost:
            points = plural(len(lost), "published point")
            yield f"This drops results of {points}. {kept_in} --extend keeps them."

    def _licence(self, base: Dataset | None) -> str:
        if base and base.licence and self.asked_licence not in (None, base.licence):
            raise InputError(
                f"What is published is under the licence {base.licence}, and --extend keeps that. Leave "
                "--license out, or change the licence with a plain publish of the whole."
            )
        inherited = (each.licence for each in (base, self.source) if isinstance(each, Dataset))
        return self.asked_licence or next(filter(None, inherited), licences.DEFAULT)

    def _pooled(self, root: Path, base: Dataset | None) -> RunFolder:
        if base is None and isinstance(self.source, RunFolder):
            return self.source
        sources = [Source(_PUBLISHED, as_run(base))] if base else []
        with open_for_writing(root) as writer:
            self.notes = merge([*sources, Source("the run", as_run(self.source))], writer)
        return RunFolder(root)


def _loss(had: Totals, has: Totals | None) -> str | None:
    """The end of a line that names the point; None if nothing of it is lost."""
    if has is None:
        return ""
    if has.trials < had.trials:
        return f": {had.trials - has.trials:,} of its {had.trials:,} trials"
    if has.trials_with_rows < had.trials_with_rows:
        return f": the rows of {plural(had.trials_with_rows - has.trials_with_rows, 'trial')}"
    return None
