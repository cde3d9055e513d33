"""`secret.key`: the random keys that stay in a run folder, so that published hashes confirm no guess.

A point's id is a plain hash of its parameters, so anyone could confirm a guess at a withheld one. Outside the
folder such a point goes by a keyed hash (HMAC-SHA-256) of its id instead. The key is made when it is first
needed. A merged folder has the keys of all its sources, one on each line, and so knows every id that any of
them has published.
"""

import fcntl
import hmac
import os
import re
import secrets
from collections.abc import Sequence
from pathlib import Path

from minesweep.base.errors import InputError

KEY_FILE = "secret.key"


def keyed_digest(key: str, text: str, digits: int = 16) -> str:
    return hmac.new(key.encode(), text.encode(), "sha256").hexdigest()[:digits]


def new_key() -> str:
    return secrets.token_hex(32)


def stored_keys(root: Path) -> list[str]:
    """Read a run folder's keys, of which there may be none."""
    file = root / KEY_FILE
    keys = file.read_text("ascii", errors="replace").split() if file.exists() else []
    if not all(re.fullmatch(r"[0-9a-f]{64}", key) for key in keys):
        raise InputError(
            f"{file} is damaged. Restore it from a copy. If you delete it instead, solvers that were "
            "published with withheld parameters become new entries."
        )
    return keys


def own_keys(root: Path) -> list[str]:
    """Return a run folder's keys, creating one if it has none. Raise `OSError` if that fails."""
    if not stored_keys(root):
        add_keys(root, [new_key()], only_if_none=True)
    return stored_keys(root)


def add_keys(root: Path, keys: Sequence[str], only_if_none: bool = False) -> None:
    if not keys:
        return
    with (root / KEY_FILE).open("a", encoding="ascii") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # two readers may each find that there is no key yet
        if (held := stored_keys(root)) and only_if_none:
            return
        file.write("".join(f"\n{key}" for key in dict.fromkeys(keys) if key not in held))
        file.flush()
        os.fsync(file.fileno())
