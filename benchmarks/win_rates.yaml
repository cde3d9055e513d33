# @package _global_
# The win rates in docs/results.md. Seed 0 is never used for tuning or fitting.
solver: [safest, fast, best]
parts:
  classic_expert:
    kind: games
    board: expert
    convention: safe
    click: corner
    trials: 2e6
  others:
    kind: games
    trials: 3e5
    cases:
      - {board: expert, convention: opening, click: r3c3}
      - {board: intermediate, convention: safe, click: corner}
      - {board: intermediate, convention: opening, click: r2c2}
      - {board: beginner, convention: safe, click: corner}
      - {board: beginner, convention: opening, click: r2c2}
