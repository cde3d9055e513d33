# @package _global_
# Boards that can be cleared without a guess. `trials` counts boards.
parts:
  boards:
    kind: no_guess
    board: [beginner, intermediate, expert]
    convention: opening
    click: centre
    trials: 1000
