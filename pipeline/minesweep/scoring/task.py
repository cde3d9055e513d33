"""The functions that lm-evaluation-harness calls for the task "find a provably safe cell".

A dataset holds a copy of this file, with the source of `minesweep.boards.questions` in place of its import.
So it must import nothing else from minesweep.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from minesweep.boards.questions import PROMPT_VERSION, answered_cell, question


def load_questions(
    logic_needed: str, version: int, board: str | None = None, config_source: str | None = None, **_: Any
) -> Any:
    """Load the test split in the order of its hashed ids, so that `--limit` takes a fair sample.

    The harness passes the task's metadata, to which it adds the path of the YAML file as `config_source`.
    """
    import datasets
    import pandas as pd

    if version != PROMPT_VERSION:
        raise ValueError(
            f"This task has prompt version {version}, and the installed minesweep has {PROMPT_VERSION}. "
            "Download the dataset with --local-dir, so that the task uses its own copy of the prompt."
        )
    folder = Path(config_source).absolute().parent if config_source else Path(__file__).parents[2]
    columns = ["position_id", "board", "mines", "view", "safe"]
    wanted = [("logic_needed", "==", logic_needed), *([("board", "==", board)] if board else [])]
    positions = pd.read_parquet(folder / "../data/positions/test.parquet", columns=columns, filters=wanted)
    if positions.empty:
        raise ValueError(f"No test position of board={board} needs {logic_needed} logic. Name another board.")
    test = datasets.Dataset.from_pandas(positions.sort_values("position_id"), preserve_index=False)
    return datasets.DatasetDict(test=test)


def ask(position: Mapping[str, Any]) -> str:
    return question(position["view"].split(), position["mines"])


def example_answer(position: Mapping[str, Any]) -> str:
    return "<answer>r{}c{}</answer>".format(*position["safe"][0])


def grade(position: Mapping[str, Any], replies: Sequence[str]) -> dict[str, float]:
    """Grade the first reply: `acc` is 1 if it names a provably safe cell.

    `readable` is 1 if it names any cell, and `chance` is the expected score of a random hidden cell.
    """
    safe, cell = {tuple(cell) for cell in position["safe"]}, answered_cell(replies[0])
    chance = len(safe) / position["view"].count("H")
    return {"acc": float(cell in safe), "chance": chance, "readable": float(cell is not None)}
