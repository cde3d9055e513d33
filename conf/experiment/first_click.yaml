# @package _global_
# What the first click opens.
parts:
  openings:
    kind: first_click
    board: [beginner, intermediate, expert]
    convention: [safe, opening]
    click: [corner, edge, centre]
    trials: 1e6
