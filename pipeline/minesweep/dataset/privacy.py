"""Keep what identifies a person or a machine out of text that leaves it.

Most of a dataset is numbers and our own labels. The exceptions come from users' solvers: their names, their
parameters and their error messages, which often quote a path.
"""

import getpass
import json
import os
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from minesweep.model.point import Point

_TOKEN = re.compile(r"\bhf_[A-Za-z0-9_]{16,}")
_CREDENTIALS_IN_URL = re.compile(r"(?<=://)[^/\s@]+@")
_SECRET_NAME = re.compile(r"(?:^|[_.-])(?:token|secret|password|api_?key)$", re.IGNORECASE)
_SHORTEST_SECRET = 8  # a shorter value is a switch, such as 1 or true
_ROOT = r"(?:file://|~[\w.-]*(?=[/\\])|\b[A-Za-z]:(?=[/\\])|\\(?=\\\w)|)"
_PART = r"""[^\s/\\'"`:,;()<>\[\]{}|]+"""
# Quotes show where a path with spaces ends. Elsewhere a space ends it.
_QUOTED_PATH = re.compile(rf"""(?<=(['"])){_ROOT}(?:[/\\]+[^/\\'"\n]+)+[/\\]+(?=[^/\\'"\n]*\1)""")
_BARE_PATH = re.compile(rf"(?<![\w/\\.])(?<!<path>)(?<!<host>)(?!(?<=:)//){_ROOT}(?:[/\\]+{_PART})+[/\\]+")


def scrub(text: str, secrets: Iterable[str] = ()) -> str:
    """`text` without secrets, folders, or this machine's user and host. A path keeps its last part."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        edge = r"(?:(?<!\w)|(?!\w))" if len(secret) < _SHORTEST_SECRET else ""  # or it would cut into words
        text = re.sub(edge + re.escape(secret) + edge, "<secret>", text)
    for pattern, stand_in in _replacements():
        text = pattern.sub(stand_in, text)
    return text


def secrets_in(points: Iterable[Point]) -> set[str]:
    """The parameters that are named as secrets. Commands, configs and error messages quote them too."""
    found: set[str] = set()

    def note(mapping: dict[str, object]) -> None:
        found.update(
            item for key, item in mapping.items() if isinstance(item, str) and _SECRET_NAME.search(key)
        )

    for point in points:
        if point.has_own_code:
            json.loads(point.params, object_hook=note)
    return found


def scrub_config(text: str, secrets: Iterable[str]) -> str:
    """Like `scrub`, but a value whose key calls it a secret goes too, even if no point has it."""
    settings = re.findall(r"(?m)^[ -]*(\S+): ['\"]?(.+?)['\"]?$", text)
    named = (value for key, value in settings if _SECRET_NAME.search(key) and len(value) >= _SHORTEST_SECRET)
    return scrub(text, (*secrets, *named))


def scrub_json(text: str) -> str:
    """Like `scrub`, but JSON stays JSON, and a value whose key calls it a secret goes too."""
    try:
        value = json.loads(text)
    except ValueError:
        return scrub(text)
    clean = _scrub_value(value)
    return text if clean == value else json.dumps(clean, sort_keys=True)


def _scrub_value(value: object) -> object:
    match value:
        case str():
            return scrub(f'"{value}"')[1:-1]
        case list():
            return [_scrub_value(item) for item in value]
        case dict():
            return {
                key: "<secret>" if isinstance(item, str) and _SECRET_NAME.search(key) else _scrub_value(item)
                for key, item in value.items()
            }
    return value


@cache
def _replacements() -> list[tuple[re.Pattern[str], str]]:
    secrets = [
        value
        for name, value in os.environ.items()
        if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET
    ]
    replacements = [(re.compile(re.escape(secret)), "<secret>") for secret in secrets]
    replacements += [(_TOKEN, "<secret>"), (_CREDENTIALS_IN_URL, "")]
    with suppress(RuntimeError):
        if len(Path.home().parts) > 1:  # by name first, as it may hold a space
            replacements.append((re.compile(rf"(?<![\w/]){re.escape(str(Path.home()))}(?![\w.-])"), "~"))
    replacements += [(_QUOTED_PATH, "<path>/"), (_BARE_PATH, "<path>/")]
    host = socket.gethostname()
    names = {host: "<host>", host.partition(".")[0]: "<host>"}
    with suppress(KeyError, OSError):  # a container's user may have no name
        names[getpass.getuser()] = "<user>"
    for name, stand_in in names.items():
        if name:
            replacements.append((re.compile(rf"(?<![\w<]){re.escape(name)}(?!\w)"), stand_in))
    return replacements
