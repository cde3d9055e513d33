"""One writer or many readers at a time. The operating system holds the lock, so a killed run leaves none."""

import errno
import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from minesweep.base.errors import MinesweepError

LOCK = ".lock"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)


class NoLocksError(MinesweepError):
    pass


@contextmanager
def lock(root: Path, shared: bool = False) -> Iterator[None]:
    """Lock a run folder for writing, or with `shared` for reading, and refuse at once if it is in use."""
    with (Path(root) / LOCK).open("rb" if shared else "ab") as file:
        try:
            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            whose = "a run" if shared else "another run, or by a command that reads it"
            mend = "Wait for that to end" + ("." if shared else ", or give another out=.")
            raise MinesweepError(f"{root} is in use by {whose}. {mend}") from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            raise NoLocksError(
                f"{root} is on a file system that has no locks ({error.strerror}), so two runs could spoil "
                "each other's results there. Write to a local disk, and copy the folder afterwards."
            ) from None
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # a forked child may still have the file open
