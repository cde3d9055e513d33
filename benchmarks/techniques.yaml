# @package _global_
# What each step is worth: `fast` with one thing changed, on the same classic expert boards.
seed: 1
board: expert
solver: fast
parts:
  steps:
    kind: games
    trials: 2e5
    cases:
      - {solver.fast.candidates: 3}
      - {solver.fast.candidates: 1}
      - {solver.fast.candidates: 8}
      - {solver.fast.book: 0}
      - {solver.fast.fifty_fifty: 0}
      - {solver.fast.sealed_layouts: 0}
      - {solver.fast.endgame_layouts: 0}
      - {solver.fast.endgame_layouts: 5000, solver.fast.endgame_budget: 2e6}
      - {solver.fast.effort: 100}
