# @package _global_
# Your own function of a game. Name it with measure=module:function.
parts:
  measure:
    kind: measure
    board: [beginner, intermediate, expert]
    convention: safe
    click: corner
    trials: 1e4
