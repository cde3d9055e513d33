"""What lm-evaluation-harness calls: find a provably safe cell.

A dataset holds a copy of this file, with the source of `minesweep.boards.questions` in place of its import.
So it must import nothing else from minesweep.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

"""The question that a language model is asked about a position, and the one reader of its answers.

`score`, `reward`, the chat solver and the lm-evaluation-harness task all use this file. A dataset holds a
copy of it for the harness, so it imports only the standard library.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

# Results name this. Raise it with any change to the question, or to what counts as an answer.
PROMPT_VERSION = 2

# It gives no example of a cell, since small models answer with the example.
_QUESTION = """\
This Minesweeper board has {rows} rows and {cols} columns, both counted from 0. Mines in all: {mines}.
H is a hidden cell. A digit is an open cell, and counts the mines among its eight neighbours.

{board}

Name one hidden cell that is certainly safe or, if there is none, the one least likely to hold a mine.
Write it as the letter r, its row number, the letter c and its column number, with no spaces.
End your reply with that cell between <answer> and </answer>."""

# The patterns below are matched against lower-case text.
_THINKING_TAG = re.compile(r"[<\[](/?)(?:think|thinking|thought|reasoning)[>\]]")
_CELL = re.compile(r"(?<![a-z0-9])r(?:ow)? ?([0-9]{1,9}),? ?c(?:ol|olumn)? ?([0-9]{1,9})(?![0-9])")
_SENTENCE_END = re.compile(r"[.!?][*_\"')]{0,3}\s|\n")
_THROUGH_LAST_SENTENCE_END = re.compile(f".*(?:{_SENTENCE_END.pattern})", re.DOTALL)
_THROUGH_LAST_WORD = re.compile(r".*[^\W_]", re.DOTALL)
_LABEL = re.compile(r"answer[*_\"']{0,3} ?:[\W_]*")  # also in bold, and as a key in JSON
_EXPLANATION = re.compile(r"\b(?:because|since|not|reason|reasoning|explanation)\b")
_WARNING_BEFORE = re.compile(
    r"\b(?:avoid|away from|flag|(?:not|never|don.t)(?: (?:click|open|pick|choose))?)"
    r"(?: on)?(?: cell)?\W*$"
)
_WARNING_AFTER = re.compile(
    r"\W*(?:is|has|holds|contains|must be) (?:certainly |definitely )?(?:a mine|mined|unsafe|not safe)"
)
_WARNING_REACH = 40  # characters on either side of a cell


def question(rows: Sequence[str], mines: int) -> str:
    """The prompt for a view, given as rows of `H` and digits."""
    cols = len(rows[0])
    margin, width = len(f"r{len(rows) - 1}"), len(f"c{cols - 1}")
    lines = [("", [f"c{col}" for col in range(cols)]), *((f"r{at}", row) for at, row in enumerate(rows))]
    board = "\n".join(
        " ".join([label.ljust(margin), *(cell.rjust(width) for cell in cells)]) for label, cells in lines
    )
    return _QUESTION.format(rows=len(rows), cols=cols, mines=mines, board=board)


def answered_cell(reply: Any) -> tuple[int, int] | None:
    """The (row, col) that a reply gives as its answer, or None. The cell may be open or off the board.

    A reply is text, a chat message, or a list of messages; anything else raises `TypeError`. Thinking is left
    out. Then the last marked answer counts, or without one the last sentence, if it names just one cell.

    >>> answered_cell("<think>Try r1c1.</think> Answer: r0c2. Stay away from r0c3.")
    (0, 2)
    """
    text = _without_thinking(_spoken_text(reply).lower())
    marked = _last_marked(text)
    return _only_cell(_last_sentence(text) if marked is None else marked)


def _spoken_text(reply: Any) -> str:
    """The assistant's last `content`. Reasoning is in other fields, or in parts of other types."""
    if reply is None or isinstance(reply, str):
        return reply or ""
    if isinstance(reply, Mapping):
        if "content" in reply or "role" in reply:
            return _spoken_text(reply.get("content")) if reply.get("role") in (None, "assistant") else ""
    elif hasattr(reply, "__iter__") and all(isinstance(item, Mapping) for item in reply):
        if all(item.get("type") and not item.get("role") for item in reply):
            return "\n".join(_spoken_text(part.get("text")) for part in reply if part["type"] == "text")
        own = [message for message in reply if message.get("role") in (None, "assistant")]
        return _spoken_text(own[-1]) if own else ""
    raise TypeError("an answer must be one text, a chat message with content, or a list of such messages")


def _without_thinking(text: str) -> str:
    first, *rest = _THINKING_TAG.split(text)
    spoken, depth = [first], 0
    for closes, following in zip(rest[::2], rest[1::2], strict=True):
        if closes and depth == 0:  # the chat template opened the tag, so the reply began as thinking
            spoken.clear()
        depth = max(0, depth - 1) if closes else depth + 1
        if depth == 0:
            spoken.append(following)
    return "\n".join(spoken)


def _last_marked(text: str) -> str | None:
    """What the last `<answer>`, `\\boxed{}` or `Answer:` holds, up to any explanation."""
    marks = []
    if (start := text.rfind("<answer>")) >= 0:  # a server drops the closing tag if that is its stop sequence
        marks.append((start, text[start:].partition("</answer>")[0]))
    if (start := text.rfind("\\boxed{")) >= 0:
        marks.append((start, text[start:].partition("}")[0]))
    if labels := list(_LABEL.finditer(text)):
        marks.append((labels[-1].start(), _SENTENCE_END.split(text[labels[-1].end() :], 1)[0]))
    return _EXPLANATION.split(max(marks)[1], 1)[0] if marks else None


def _last_sentence(text: str) -> str:
    end = words.end() if (words := _THROUGH_LAST_WORD.match(text)) else 0
    earlier = _THROUGH_LAST_SENTENCE_END.match(text, 0, end)
    return text[earlier.end() if earlier else 0 : end]


def _only_cell(text: str) -> tuple[int, int] | None:
    """The one cell that the text names, unless it plainly warns against it."""
    mentions = list(_CELL.finditer(text))
    cells = {(int(mention[1]), int(mention[2])) for mention in mentions}
    if len(cells) != 1:
        return None
    start, end = mentions[-1].span()
    before, after = text[max(0, start - _WARNING_REACH) : start], text[end : end + _WARNING_REACH]
    return None if _WARNING_BEFORE.search(before) or _WARNING_AFTER.match(after) else cells.pop()


def load_questions(
    logic_needed: str, version: int, board: str | None = None, config_source: str | None = None, **_: Any
) -> Any:
    """The test split, in the order of its hashed ids, so that `--limit` takes a fair sample.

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
    """`chance` is what a hidden cell drawn at random would score. `readable` is whether a cell was named."""
    safe, cell = {tuple(cell) for cell in position["safe"]}, answered_cell(replies[0])
    chance = len(safe) / position["view"].count("H")
    return {"acc": float(cell in safe), "chance": chance, "readable": float(cell is not None)}
