# @package _global_
# Each hidden cell's odds in a pattern, as the rest of the board thins out.
parts:
  odds:
    kind: pattern
    pattern: [H1H1H, HHHH/H12H/HHHH]
    unknown: range(0, 41, 4)
    mines: [4, 8]
