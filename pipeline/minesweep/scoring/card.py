"""The section of a dataset card (README) on training and evaluating models with the positions."""

from collections.abc import Iterable
from importlib.resources import files
from string import Template

import pandas as pd

from minesweep.present import fields, markdown
from minesweep.present.sheet import Display
from minesweep.scoring import harness
from minesweep.scoring.baselines import score_baselines
from minesweep.scoring.display import MEASURES, sheet
from minesweep.scoring.grading import ALL

_BASELINES = Display(
    "Baselines",
    (
        fields.words("baseline", "baseline"),
        fields.words("logic needed", "logic_needed"),
        fields.number("positions", "positions"),
        *MEASURES,
    ),
    "Brackets and ± give 95% intervals, which allow for positions that share a game.",
)
_LANGUAGE_MODELS = f"""\
`{harness.FOLDER}/` is a task for lm-evaluation-harness: find a provably safe cell. Any safe cell is right.
It has a part for each level of logic, and reports chance beside accuracy. The task's version is
that of its prompt. In a copy or download of this dataset:

    PYTHONPATH={harness.FOLDER} lm_eval --include_path {harness.FOLDER} --tasks minesweep \\
        --apply_chat_template --model hf --model_args pretrained=MODEL

A reply gets the harness's 256 tokens. For a model that thinks, add `--gen_kwargs max_gen_toks=16384`, and
`max_length=32768` to `--model_args`: the harness cuts the prompt to their difference.

"""


def for_dataset(test_split: Iterable[pd.DataFrame], location: str) -> tuple[str, dict[str, str]]:
    """Return the dataset card's section on models, and the text of each lm-eval task file by its path."""
    scores = score_baselines(test_split)
    table = markdown.draw(sheet("baselines", scores[scores["board"] == ALL], _BASELINES))
    template = Template((files(__package__) / "card.md").read_text(encoding="utf-8"))
    task = harness.task_files(set(scores["logic_needed"]))
    return template.substitute(location=location, baselines=table) + (_LANGUAGE_MODELS if task else ""), task
