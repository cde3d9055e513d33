# @package _global_
# @package _global_
experiment: format_1
parts:
  openings:
    kind: first_click
    board: 6x5/5
    convention:
    - safe
    - relocate
    click: corner
    seed: 0
    trials: 200
    exhaustive_limit: 2e9
  exact:
    kind: first_click
    board: 3x3/2
    convention: safe
    click: corner
    seed: 0
    trials: all
    exhaustive_limit: 2e9
  odds:
    kind: fifty_fifty
    exhaustive_limit: 2e9
    cases:
    - unknown: 6
      mines: 2
    - unknown: 78
      mines: 10
  wins:
    kind: games
    board: 6x5/5
    convention: safe
    click: corner
    seed: 0
    trials: 60
    exhaustive_limit: 2e9
    solver:
    - safest
    - best
    logic: exact
    move_seconds: 10
    keep_rows: true
  rowless:
    kind: games
    board: 6x5/5
    convention: safe
    click: corner
    seed: 0
    trials: 45
    exhaustive_limit: 2e9
    solver: safest
    logic: single
    move_seconds: 10
    keep_rows: false
  positions:
    kind: positions
    board: 6x5/5
    convention: safe
    click: corner
    seed: 0
    trials: 5
    exhaustive_limit: 2e9
  boards:
    kind: boards
    board: 6x5/5
    convention: safe
    click: corner
    seed: 0
    trials: 5
    exhaustive_limit: 2e9
