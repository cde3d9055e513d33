"""Sending the files that parameters name to a cluster's nodes: once, and only to nodes that lack them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import ray

from minesweep.players.own.files import NamedFile


@contextmanager
def shipping_files(named: Iterable[NamedFile]) -> Iterator[None]:
    """Put the users' files in Ray's object store, so that tasks carry only references to them."""
    files = set(named)
    for file in files:
        if (content := file.content()) is not None:
            file.courier = partial(_fetch, ray.put(content))
    try:
        yield
    finally:
        for file in files:
            file.courier = None


def _fetch(reference: Any) -> bytes:
    return bytes(ray.get(reference))
