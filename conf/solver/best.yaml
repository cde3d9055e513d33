# A key here sets that parameter of `best` in every run, as `solver.best.PARAM=` does in one:
#
#   endgame_layouts: 400
#
# A file of another name, with `_target_: module.Class`, names a solver of your own.
