# @package _global_
# Whole games, with every key at its default: 10,000 games of `safest` on each of the three standard boards,
# from a safe corner. The part sets nothing, so a file that builds on this one can set any key at its top.
parts:
  wins:
    kind: games
