"""The errors that users are meant to see. Each message gives the cause, and then how to fix it."""

from collections.abc import Iterable
from difflib import get_close_matches


class MinesweepError(Exception):
    """A failure that is not the input's fault. The command exits with status 1."""


class InputError(MinesweepError, ValueError):
    """Bad input. The command exits with status 2."""


class DamageError(MinesweepError):
    """Stored data is missing, altered, or contradicts itself."""


class OutageError(MinesweepError):
    """A user's solver fails in all its games, as when its server is down. Trying again at once is no use."""


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """Make the error for a name that is not among `known`, and suggest the nearest one that is."""
    names = list(known)
    nearest = get_close_matches(str(name).lower(), names, n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    return InputError(f"unknown {what} {name!r}.{hint} Choose from: {', '.join(names)}.")
