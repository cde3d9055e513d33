# @package _global_
# What the first click opens, in a million layouts of each of the three standard boards.
parts:
  openings:
    kind: first_click
    convention: [safe, opening]
    click: [corner, edge, centre]
