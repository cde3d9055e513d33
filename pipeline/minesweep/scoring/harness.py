"""The files of the lm-evaluation-harness task in an exported dataset, with a subtask per level of logic.

The harness looks for a `!function` beside the YAML file, and otherwise imports it by name. In a download from
the hub, the YAML file is a link into a folder of blobs, where nothing lies beside it. So the dataset's copy
of `task.py` has the same dotted name as ours, and the import finds either an installed minesweep or the copy
on `PYTHONPATH`.
"""

import inspect
import re
from collections.abc import Collection

from minesweep.boards import questions
from minesweep.scoring import task
from minesweep_engine.game.rules import Logic

FOLDER = "lm_eval"
# It stops only at the end of a turn. </answer> would also stop a model that writes it while thinking.
# It sets no `max_gen_toks`: the harness cuts the prompt to make room for that many tokens, to nothing if it
# must, and only the user knows the model's context.
_PART = """\
task: minesweep_{level}
custom_dataset: !function {module}.load_questions
dataset_kwargs: {{logic_needed: {level}}}
test_split: test
output_type: generate_until
doc_to_text: !function {module}.ask
doc_to_target: !function {module}.example_answer
process_results: !function {module}.grade
generation_kwargs: {{until: ["<|im_end|>", "<|eot_id|>", "</s>"], do_sample: false}}
metric_list:
  - {{metric: acc, aggregation: mean, higher_is_better: true}}
  - {{metric: chance, aggregation: mean, higher_is_better: true}}
  - {{metric: readable, aggregation: mean, higher_is_better: true}}
metadata: {{version: {version}}}
"""
_WHOLE = """\
group: minesweep
task: [{parts}]
aggregate_metric_list:
  - {{metric: acc, weight_by_size: true}}
  - {{metric: chance, weight_by_size: true}}
  - {{metric: readable, weight_by_size: true}}
metadata: {{version: {version}}}
"""


def task_files(levels: Collection[str]) -> dict[str, str]:
    """Map each path of the task to the file's text, for a test split with the given levels of logic."""
    parts = {f"minesweep_{level}": level for level in Logic if level in levels}
    if not parts:
        return {}
    version, module = questions.PROMPT_VERSION, task.__name__
    texts = {
        f"{name}.yaml": _PART.format(level=level, module=module, version=version)
        for name, level in parts.items()
    }
    texts["minesweep.yaml"] = _WHOLE.format(parts=", ".join(parts), version=version)
    texts[f"{module.replace('.', '/')}.py"] = _standalone_task()
    return {f"{FOLDER}/{name}": text for name, text in texts.items()}


def _standalone_task() -> str:
    before, after = re.split(f"from {questions.__name__} import .*\n", inspect.getsource(task))
    return before + inspect.getsource(questions) + after
