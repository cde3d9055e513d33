# @package _global_
# Labelled positions from real play, under classic and modern rules. `trials` counts games.
parts:
  positions:
    kind: positions
    board: [beginner, intermediate, expert]
    trials: 10000
    cases:
      - {convention: safe, click: corner}
      - {convention: opening, click: r3c3}
