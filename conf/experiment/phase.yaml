# @package _global_
# Size against density: where half of the games are won, and where half need no guess.
parts:
  wins:
    kind: games
    board: [8x8, 16x16, 32x32, 64x64]
    convention: opening
    click: centre
    crossing: 0.5
    crossing_of: [win_rate, no_guess_rate]
