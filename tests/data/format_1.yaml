# What format_1/ and dataset_1/ were made from. They stand for what users keep, so neither is made again
# once its format has been released: a new format gets a new folder beside it.
#
#   minesweep run experiment=tests/data/format_1.yaml out=tests/data/format_1 workers=0
#   minesweep publish tests/data/format_1 --to tests/data/dataset_1
board: 6x5/5
parts:
  openings: {kind: first_click, convention: [safe, relocate], trials: 200}
  exact: {kind: first_click, board: 3x3/2, trials: all}
  odds: {kind: fifty_fifty, cases: [{unknown: 6, mines: 2}, {unknown: 78, mines: 10}]}
  wins: {kind: games, solver: [safest, best], trials: 60}
  rowless: {kind: games, solver: safest, logic: single, trials: 45, keep_rows: false}
  positions: {kind: positions, trials: 5}
  boards: {kind: boards, trials: 5}
