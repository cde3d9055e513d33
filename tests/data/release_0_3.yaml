# What release 0.3.0 made run_0_3/ and dataset_3/ from. As with format_1.yaml, they are never made again.
# In a folder that holds this file and those of release_0_2_code/, with KEPT_KEY=from-the-shell:
#
#   minesweep run experiment=release_0_3.yaml out=run_0_3 workers=0
#   minesweep review run_0_3 board=6x5/5 logic=exact solver=safest,kept:Lowest --games 12 --rollouts 20 workers=0
#   minesweep publish run_0_3 --to dataset_3
board: 6x5/5
parts:
  openings: {kind: first_click, trials: 200}
  wins: {kind: games, solver: [safest, fast], trials: 60}
  rowless: {kind: games, solver: safest, logic: single, trials: 45, keep_rows: false}
  contest: {kind: games, board: 5x4/4, solver: safest, logic: [single, exact], decide: 0.3}
  own_class:
    kind: games
    solver: "kept:Lowest"
    "solver.kept:Lowest.api_key": [open-sesame, "${oc.env:KEPT_KEY}"]
    trials: 40
  own_program: {kind: games, solver: "exec:python3 first_hidden.py", trials: 25}
  measured: {kind: measure, measure: "kept:shape", trials: 20}
  positions: {kind: positions, trials: 10}
