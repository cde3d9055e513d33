"""Telling apart solvers of one name, in as few words as it takes."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

_MOST_ALWAYS_NAMED = 2


def distinctions(rows: Sequence[Mapping[str, Any]], with_logic: bool = False) -> list[list[str]]:
    """For each row, `KEY=VALUE` for the version and parameters in which solvers of its name differ."""
    settings = [
        {
            "version": row["solver_version"],
            "logic": with_logic and row["logic"],
            **json.loads(row["solver_params"]),
        }
        for row in rows
    ]
    taken: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for row, own in zip(rows, settings, strict=True):
        for key, value in own.items():
            taken[row["solver"], key].append(json.dumps(value))
    common = {
        (name, key)
        for (name, key), values in taken.items()
        if len(set(values)) == 1 and len(values) == len(taken[name, "version"])
    }
    return [
        [f"{key}={value}" for key, value in own.items() if (row["solver"], key) not in common]
        for row, own in zip(rows, settings, strict=True)
    ]


def abridged(names: Sequence[str], words: Sequence[Sequence[str]]) -> list[list[str]]:
    """Where many settings vary, as when each is changed in turn, leaves out the values that most have."""
    namesakes: defaultdict[str, list[Sequence[str]]] = defaultdict(list)
    for name, own in zip(names, words, strict=True):
        namesakes[name].append(own)
    usual = set()
    for name, all_words in namesakes.items():
        keys = {tuple(word.partition("=")[0] for word in own) for own in all_words}
        if len(keys) == 1 and len(all_words[0]) > _MOST_ALWAYS_NAMED:
            counts = Counter(word for own in all_words for word in own)
            usual |= {(name, word) for word, count in counts.items() if 2 * count > len(all_words)}
    return [
        [word for word in own if (name, word) not in usual] for name, own in zip(names, words, strict=True)
    ]
