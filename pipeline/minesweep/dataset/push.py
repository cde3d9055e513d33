"""Publishing a dataset to the Hugging Face Hub, as one commit with an optional tag, or as a pull request.

The public methods of `Push` yield lines to show the user.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import get_token

from minesweep.base.errors import InputError
from minesweep.base.files import checksum
from minesweep.dataset.changes import Changes, changes
from minesweep.dataset.draft import Draft
from minesweep.dataset.hub.repository import Repository, Snapshot
from minesweep.dataset.hub.retries import HubError, UnreachableError
from minesweep.runs.store.index import CARD, INDEX

MOST_COMMITS = 4  # attempts, when the branch keeps moving


@dataclass(frozen=True)
class Push:
    repository: Repository
    draft: Draft
    scratch: Path
    tag: str | None
    private: bool

    def rehearse(self) -> Iterator[str]:
        head = None
        if self.draft.wishes.extend:  # no list would be true without it
            head = self.repository.snapshot()
        elif not get_token():
            yield "No token was found, so this is the whole dataset, not compared with what the hub has."
        else:
            try:
                head = self.repository.snapshot()
            except UnreachableError:
                yield "The hub cannot be reached, so this is the whole dataset, not compared with the hub's."
        due = self._plan(head)
        yield from (*self.draft.notes, *self._lines(due, head))
        if self.tag:
            yield f"tag     {self.tag}"
        yield "Dry run: nothing was sent." if due else "Dry run: the data is unchanged, so no commit is due."

    def send(self) -> Iterator[str]:
        self.repository.sign_in()  # before the export, which can take minutes
        head = self.repository.snapshot()
        if head is None:
            self._plan(None)  # so that a refusal leaves no empty repository
            self.repository.create(self.private)
            head = self._head()
        # Whatever became of a commit, the files then on the hub say whether it is still due. If somebody
        # else's came first, an extension is built again on top of it.
        sent, attempts = [], 0
        while due := self._plan(head):
            if (attempts := attempts + 1) > MOST_COMMITS:
                raise HubError(f"{self.repository.name} keeps changing while we publish. Try again later.")
            sent = self._lines(due, head)
            message = f"{'Add' if self.draft.wishes.extend else 'Publish'} results from minesweep"
            try:
                self.repository.commit(head.commit, due.write, due.remove, message)
            except HubError as error:
                raise HubError(f"{error} The commit is all or nothing, and repeating it is safe.") from None
            head = self._head()
        yield from self.draft.notes
        yield from [*sent, f"Commit {head.commit}."] if sent else ["The data is unchanged: no commit."]
        if self.tag:
            yield self._put_tag(self.tag, head)
        yield f"The dataset is at {self.repository.address}, under the licence {self.draft.licence}."

    def propose(self) -> Iterator[str]:
        """Extend the dataset in a pull request, which needs no right to write to the repository."""
        self.repository.sign_in()
        head = self.repository.snapshot()
        if head is None or not head.has(INDEX):
            raise InputError(
                f"--pr adds to a published dataset, and {self.repository.name} holds none. Check its name."
            )
        if not (due := self._plan(head)):
            yield "The dataset has all of these results already: no pull request."
            return
        # The title tells a repeat of this command that its pull request is open already.
        title = f"Add results from minesweep ({checksum(due.write[INDEX])[:12]})"
        number = self.repository.propose(head.commit, due.write, due.remove, title)
        yield from (*self.draft.notes, *due.lines())
        yield f"Pull request {number} is open: {self.repository.page}/discussions/{number}"
        yield f"To check it: minesweep verify {self.repository.address} --revision refs/pr/{number}"

    def _head(self) -> Snapshot:
        head = self.repository.snapshot()
        if head is None:
            raise HubError(f"The hub does not show {self.repository.name}. Check that the token may read it.")
        return head

    def _plan(self, head: Snapshot | None) -> Changes:
        """Build the dataset, and return the file changes relative to `head`.

        Raise `InputError` if publishing must be refused, so that this happens before any commit.
        """
        if head and self.private and not head.private:
            raise InputError(
                f"--private was given, but {self.repository.name} exists and is public. Make it private in "
                "its settings, or name another repository."
            )
        if self.tag and self.tag in (self.repository.branches() if head else ["main"]):
            raise InputError(f"{self.tag} is the name of a branch. Choose another tag.")
        exported = self.draft.build(self.scratch, head)
        due = changes(exported, head, replaceable=[CARD])  # the hub gives a new repository a card of its own
        tagged = self.repository.snapshot(self.tag) if head and self.tag else None
        if tagged and (due or not _is_same(exported, tagged)):
            raise InputError(
                f"The tag {self.tag} exists, on commit {tagged.commit[:12]}, and a tag is never moved. "
                "Nothing was published. Choose a new tag."
            )
        return due

    def _lines(self, due: Changes, head: Snapshot | None) -> list[str]:
        dropped = self.draft.dropped(head, f"Commit {head.commit} still holds them.") if head else ()
        return [*due.lines(), *dropped]

    def _put_tag(self, tag: str, head: Snapshot) -> str:
        try:
            self.repository.tag(tag, head.commit)
            tagged = self.repository.snapshot(tag)
        except HubError as error:
            raise HubError(f"{error} The data is published: the same command adds the tag.") from None
        if tagged and tagged.commit == head.commit:
            return f"The tag {tag} is on commit {head.commit}."
        if tagged and _is_same(self.draft.build(self.scratch, head), tagged):
            return f"The tag {tag} stays on the earlier commit {tagged.commit}, which holds the same dataset."
        raise HubError(f"The data is published, but the tag {tag} was taken meanwhile. Choose a new tag.")


def _is_same(exported: Path, snapshot: Snapshot) -> bool:
    return all(snapshot.holds(path, file) for path, file in changes(exported, None).write.items())
