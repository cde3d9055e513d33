# @package _global_
# Boards that can be cleared without a guess, in the three standard sizes. `trials` counts boards.
parts:
  boards:
    kind: no_guess
    convention: opening
    click: centre
    trials: 1000
