# @package _global_
# Every figure of the three sources that the `reproduction` table checks.
parts:
  openings:
    kind: first_click
    board: [beginner, intermediate, expert]
    trials: 1e6
    cases:
      - {convention: [safe, opening], click: [corner, edge, centre]}
      - {convention: unprotected, click: centre}
  odds:
    kind: fifty_fifty
    cases:
      - {unknown: 6, mines: [2, 4]}
      - {unknown: 8, mines: 3}
      - {unknown: 9, mines: 6}
      - {unknown: 10, mines: 6}
      - {unknown: 12, mines: [4, 11]}
      - {unknown: [20, 21, 40], mines: 12}
      - {unknown: 30, mines: 16}
      - {unknown: 60, mines: 9}
      - {unknown: 78, mines: 10}
      - {unknown: 100, mines: 20}
  wins:
    kind: games
    board: [beginner, intermediate, expert]
    solver: safest
    logic: subset  # the deduction that the solver article describes
    trials: 1e4
    cases:
      - {convention: safe, click: [corner, centre]}
      - {convention: opening, click: centre}
