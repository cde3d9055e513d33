group: minesweep
task: [minesweep_single, minesweep_subset]
aggregate_metric_list:
  - {metric: acc, weight_by_size: true}
  - {metric: chance, weight_by_size: true}
  - {metric: readable, weight_by_size: true}
metadata: {version: 2}
