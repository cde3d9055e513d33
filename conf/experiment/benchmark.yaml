# @package _global_
# The published dataset. Classic rules are a safe corner; modern rules are an opening at r3c3.
board: [beginner, intermediate, expert]
parts:
  openings:
    kind: first_click
    convention: [safe, opening]
    click: [corner, edge, centre]
    trials: 1e7
  odds:
    kind: fifty_fifty
    exhaustive_limit: 1e8
    cases:
      - {mines: 3, unknown: "range(1, 41)"}
      - {mines: 6, unknown: "range(4, 41)"}
      - {mines: 9, unknown: "range(7, 41)"}
      - {mines: 12, unknown: "range(10, 41)"}
  wins:
    kind: games
    solver: [safest, fast, best]
    trials: 5e4
    cases: &rules
      - {convention: safe, click: corner}
      - {convention: opening, click: r3c3}
  baselines:
    kind: games
    unless: [solver]
    solver: naive
    solver.naive.guess: [random, local]
    logic: [single, subset, exact]
    trials: 5e4
    cases: *rules
  suite:  # the first boards of `wins`, written out
    kind: boards
    trials: 1e4
    cases: *rules
  positions:
    kind: positions
    trials: 1e4
    cases: *rules
  # Exact counts suit only these boards, and do not shrink with `trials`. They name their whole deal, so that
  # the defaults of a file that builds on this one do not reach them.
  exact_openings:
    kind: first_click
    unless: &resized [board, mines, density, convention, click, trials, precision, decide]
    board: beginner
    mines: 10
    convention: [safe, opening, unprotected]
    click: [corner, edge, centre]
    trials: all
  patterns:
    kind: pattern
    unless: *resized
    pattern: [H1H1H, HHHH/H12H/HHHH]
    unknown: range(10, 90, 5)
    mines: 10
    exhaustive_limit: 1e8
  perfect:
    kind: optimal
    unless: *resized
    convention: safe
    click: all
    cases:
      - {board: 4x4, mines: "range(1, 16)"}
      - {board: 5x4, mines: "range(1, 20)"}
      - {board: 5x5, mines: "range(1, 7)"}
      - {board: 6x6, mines: "range(1, 6)"}
  short_of_perfect:
    kind: games
    unless: [board, mines, density, convention, click, trials, precision, decide, exhaustive_limit]
    board: [4x4, 5x5]
    mines: 4
    convention: safe
    click: corner
    solver: [safest, fast, best]
    trials: all
