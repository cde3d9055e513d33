# @package _global_
# The most layouts that any strategy wins.
parts:
  perfect:
    kind: optimal
    board: [4x4/4, 5x5/4]
