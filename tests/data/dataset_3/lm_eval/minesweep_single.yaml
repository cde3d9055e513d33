task: minesweep_single
custom_dataset: !function minesweep.scoring.task.load_questions
dataset_kwargs: {logic_needed: single}
test_split: test
output_type: generate_until
doc_to_text: !function minesweep.scoring.task.ask
doc_to_target: !function minesweep.scoring.task.example_answer
process_results: !function minesweep.scoring.task.grade
generation_kwargs: {until: ["<|im_end|>", "<|eot_id|>", "</s>"], do_sample: false, max_gen_toks: 16384}
metric_list:
  - {metric: acc, aggregation: mean, higher_is_better: true}
  - {metric: chance, aggregation: mean, higher_is_better: true}
  - {metric: readable, aggregation: mean, higher_is_better: true}
metadata: {version: 2}
