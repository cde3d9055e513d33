"""Telling apart solvers of one name, in as few words as it takes."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any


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
