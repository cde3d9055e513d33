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
  suite:  # the first boards of `wins`, written out
    kind: boards
    trials: 1e4
    cases: *rules
  positions:
    kind: positions
    trials: 1e4
    cases: *rules
