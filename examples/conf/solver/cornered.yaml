# From the examples folder:
#   minesweep run --config-dir conf experiment=games solver=cornered solver.cornered.corner_bonus=0,0.1
_target_: careful.Careful
corner_bonus: 0.1
