# @package _global_
# Labelled positions from 10,000 games on each standard board, under classic and modern rules.
parts:
  positions:
    kind: positions
    cases:
      - {convention: safe, click: corner}
      - {convention: opening, click: r3c3}
