"""Building the dataset that is about to be published, and checking what it drops from the current one."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from minesweep.base.errors import InputError, MinesweepError
from minesweep.base.files import checksum
from minesweep.base.wording import plural, printable
from minesweep.dataset import licences
from minesweep.dataset.card import TITLE, Cover
from minesweep.dataset.losses import losses
from minesweep.dataset.merge.pooling import merge
from minesweep.dataset.preflight import open_every_config
from minesweep.dataset.seal import seal
from minesweep.dataset.selection import selected
from minesweep.model.point import Point
from minesweep.runs.public import PublicView
from minesweep.runs.store import Store
from minesweep.runs.store.card_text import card_of, licence_in, owners_text
from minesweep.runs.store.files import Files
from minesweep.runs.store.index import CARD, INDEX, Index
from minesweep.runs.store.migrate import migrated
from minesweep.runs.store.opening import open_for_writing

_MOST_LISTED = 30


@dataclass(frozen=True)
class Wishes:
    """The options of `minesweep publish`. An unset licence, title or author list stays as published."""

    extend: bool = False
    replace: bool = False
    shared: Sequence[str] = ()
    licence: str | None = None
    title: str | None = None
    authors: Sequence[str] = ()  # of the dataset
    entrants: Sequence[str] = ()  # credited with the points that are new
    keys: Sequence[str] = ()  # key=value arguments that select the points, as for `replay`


@dataclass
class Draft:
    source: Store
    wishes: Wishes
    repo: str | None = None
    licence: str = licences.DEFAULT
    notes: list[str] = field(default_factory=list)
    _built_for: list[object] = field(default_factory=list)
    _index_sha256: str = ""  # of the last build

    def build(self, scratch: Path, present: Files | None) -> Path:
        """Build the dataset that should replace `present`, or reuse the last build. Return its folder."""
        exported, cover = scratch / "dataset", self._cover(present)
        present = present if present and present.has(INDEX) else None
        base = _published(present) if present and self.wishes.extend else None
        public, notes = self._public(present)
        if present and not self.wishes.replace:
            self._refuse_losses(present, public)
        if (cover, public.points, base and base.files.checksum(INDEX)) not in self._built_for:
            shutil.rmtree(scratch, ignore_errors=True)
            exported.mkdir(parents=True)
            self.licence, self.notes = cover.licence, notes
            open_every_config(exported, seal(self._pooled(scratch / "run", base, public), exported, cover))
            self._index_sha256 = checksum(exported / INDEX)
            self._built_for = [
                (cover, public.points, base and base.files.checksum(INDEX)),
                (cover, public.points, self._index_sha256),
            ]
        return exported

    def dropped(self, present: Files | None, kept_in: str) -> Iterator[str]:
        """Yield lines that list the published results that `--replace` would drop.

        `kept_in` is a closing sentence that says where those results can still be found.
        """
        if (
            self.wishes.replace
            and present
            and present.has(INDEX)
            and (lost := self._lost(present, self._public(present)[0]))
        ):
            yield from _listed(lost)
            yield f"This drops results of {plural(len(lost), 'published point')}. {kept_in}"

    def _refuse_losses(self, present: Files, public: Store) -> None:
        if lost := [] if self.wishes.extend else self._lost(present, public):
            head = (
                f"This would drop results of {plural(len(lost), 'published point')}, so nothing was "
                "published."
            )
            mend = "--extend keeps them, unless they went otherwise, and --replace gives them up."
            raise InputError("\n".join([head, *_listed(lost), mend]))
        published = _published(present)
        if published.seal and present.has(CARD) and published.fault(CARD, published.seal.checksums.get(CARD)):
            raise InputError(
                f"{CARD} was edited, and publishing would erase that. Put your text between <!-- yours --> "
                "and <!-- /yours -->, and undo any other change. --replace gives the other changes up."
            )

    def _public(self, present: Files | None) -> tuple[PublicView, list[str]]:
        """Return a view of the points to publish, with private values withheld, and notes for the user."""
        published: dict[str, Point] = {}
        try:
            published = _published(present).points if present else {}
        except (MinesweepError, OSError):
            if not self.wishes.replace:
                raise
        whole = PublicView(self.source, published=published) if self.source.abandoned else None
        # An abandoned point that was published while it was finished stays in the dataset.
        left_out = [at for at in self.source.abandoned if whole and whole.shown[at.id].id not in published]
        points = selected(self.source, self.wishes.keys, left_out)
        public = PublicView(self.source, self.wishes.shared, points, published)
        notes = [
            *(f"Left out {at}: it is unfinished, and its code has changed since." for at in left_out),
            *(
                f"{at} keeps the id that an earlier release published, which can confirm a guess at its "
                "withheld values. Change any of them that is secret."
                for at in public.guessable
            ),
        ]
        return public, list(map(printable, notes))

    def _lost(self, present: Files, public: Store) -> list[str]:
        if present.checksum(INDEX) == self._index_sha256:
            return []
        try:
            return list(losses(_published(present), public))
        except (MinesweepError, OSError) as error:
            if not self.wishes.replace:
                raise
            return [f"whatever was published, which cannot be read: {error}"]

    def _cover(self, present: Files | None) -> Cover:
        """Choose the licence, title, authors and owner's text for the dataset card.

        Prefer the options, then the published dataset, then the source if it is a dataset.
        """
        datasets = [each for each in (present, self.source.seal and self.source.files) if each]
        indexes = [Index.read(each.fetch(INDEX)) for each in datasets if each.has(INDEX)]
        cards = [(card_of(each), each.has(INDEX)) for each in datasets]
        wishes, licence = self.wishes, next(filter(None, (licence_in(card) for card, _ in cards)), None)
        if wishes.extend and present and present.has(INDEX) and wishes.licence not in (None, licence):
            raise InputError(
                f"What is published is under the licence {licence}, and --extend keeps that. Leave "
                "--license out, or change the licence with a plain publish of the whole."
            )
        return Cover(
            wishes.licence or licence or licences.DEFAULT,
            self.repo,
            wishes.title or next((index.title for index in indexes if index.title), TITLE),
            tuple(wishes.authors or next((index.authors for index in indexes if index.authors), ())),
            next(filter(None, (owners_text(card, is_ours) for card, is_ours in cards)), ""),
        )

    def _pooled(self, root: Path, base: Store | None, public: Store) -> Store:
        if base is None and not public.seal:
            return public
        if base and self.wishes.entrants:
            new = (at for at in public.points if at not in base.points)
            public.credits = {at: list(self.wishes.entrants) for at in new} | public.credits
        with open_for_writing(root) as writer:
            self.notes += merge([base, public] if base else [public], writer)
        return Store(root)


def _published(files: Files) -> Store:
    return migrated(Store("the published dataset", files))


def _listed(lost: Sequence[str]) -> list[str]:
    more = [f"and {len(lost) - _MOST_LISTED:,} more"] if len(lost) > _MOST_LISTED else []
    return [f"drop    {line}" for line in (*lost[:_MOST_LISTED], *more)]
