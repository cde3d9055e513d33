# @package _global_
# Size against density: the larger the board, the more suddenly its games go from won to lost.
parts:
  wins:
    kind: games
    board: [8x8, 16x16, 32x32, 64x64]
    density: range(0.06, 0.33, 0.02)
    convention: opening
    click: centre
    solver: safest
    trials: 5000
