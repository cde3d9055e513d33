"""A position's identity: a hash of all that a model is shown. It is the same in every run and dataset."""

import hashlib
from collections.abc import Iterable


def position_ids(mines: Iterable[int], views: Iterable[str]) -> list[str]:
    """Hash each view with its mine count. The leading letter stops spreadsheets reading a number."""
    texts = (f"{count}\n{view}" for count, view in zip(mines, views, strict=True))
    return ["p" + hashlib.sha256(text.encode()).hexdigest()[:16] for text in texts]
