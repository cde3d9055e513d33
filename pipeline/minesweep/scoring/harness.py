"""The task that an exported dataset holds for lm-evaluation-harness: one part for each level of logic."""

from collections.abc import Collection
from importlib.resources import files

from minesweep_engine.game.rules import Logic

FOLDER = "lm_eval"
_PART = """\
task: minesweep_{level}
custom_dataset: !function questions.load_questions
dataset_kwargs: {{logic_needed: {level}}}
test_split: test
output_type: generate_until
doc_to_text: !function questions.question
doc_to_target: !function questions.example_answer
process_results: !function questions.grade
generation_kwargs: {{until: [], do_sample: false, max_gen_toks: 2048}}
metric_list:
  - {{metric: acc, aggregation: mean, higher_is_better: true}}
  - {{metric: chance, aggregation: mean, higher_is_better: true}}
metadata: {{version: 1}}
"""
_WHOLE = """\
group: minesweep
task: [{parts}]
aggregate_metric_list:
  - {{metric: acc, weight_by_size: true}}
  - {{metric: chance, weight_by_size: true}}
metadata: {{version: 1}}
"""


def task_files(levels: Collection[str]) -> dict[str, str]:
    """The text of each file by its path, for a test split that holds these levels of logic."""
    provable = [level for level in Logic if level in levels]
    if not provable:
        return {}
    texts = {f"minesweep_{level}.yaml": _PART.format(level=level) for level in provable}
    texts["minesweep.yaml"] = _WHOLE.format(parts=", ".join(f"minesweep_{level}" for level in provable))
    texts["questions.py"] = (files(__package__) / "questions.py").read_text(encoding="utf-8")
    return {f"{FOLDER}/{name}": text for name, text in texts.items()}
