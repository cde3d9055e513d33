# @package _global_
experiment: release_0_3
parts:
  openings:
    kind: first_click
    board: 6x5/5
    convention: safe
    click: corner
    seed: '0'
    trials: '200'
    exhaustive_limit: 2e9
  wins:
    kind: games
    board: 6x5/5
    convention: safe
    click: corner
    seed: '0'
    trials: '60'
    exhaustive_limit: 2e9
    logic: exact
    move_seconds: '10'
    batch: '256'
    keep_rows: 'true'
    solver:
    - safest@1
    - fast@2
  rowless:
    kind: games
    board: 6x5/5
    convention: safe
    click: corner
    seed: '0'
    trials: '45'
    exhaustive_limit: 2e9
    logic: single
    move_seconds: '10'
    batch: '256'
    keep_rows: 'false'
    solver: safest@1
  contest:
    kind: games
    board: 5x4/4
    convention: safe
    click: corner
    seed: '0'
    trials: '1000000000'
    exhaustive_limit: 2e9
    logic:
    - single
    - exact
    move_seconds: '10'
    batch: '256'
    decide: '0.3'
    keep_rows: 'true'
    solver: safest@1
  own_class:
    kind: games
    board: 6x5/5
    convention: safe
    click: corner
    seed: '0'
    trials: '40'
    exhaustive_limit: 2e9
    logic: exact
    move_seconds: '10'
    batch: '256'
    keep_rows: 'true'
    solver: kept:Lowest
    solver.kept:Lowest.api_key: !!str "<withheld>"
  own_program:
    kind: games
    board: 6x5/5
    convention: safe
    click: corner
    seed: '0'
    trials: '25'
    exhaustive_limit: 2e9
    logic: exact
    move_seconds: '10'
    batch: '256'
    keep_rows: 'true'
    solver: exec:COMMAND
  measured:
    kind: measure
    board: 6x5/5
    convention: safe
    click: corner
    seed: '0'
    trials: '20'
    exhaustive_limit: 2e9
    keep_rows: 'true'
    measure: kept:shape
  positions:
    kind: positions
    board: 6x5/5
    convention: safe
    click: corner
    seed: '0'
    trials: '10'
    exhaustive_limit: 2e9
    solver: safest@1
