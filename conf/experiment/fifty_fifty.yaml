# @package _global_
# Two 1s over three cells, as the rest of the board thins out. The odds cross 1/2 at unknown = 2 * mines - 3.
parts:
  odds:
    kind: fifty_fifty
    unknown: range(8, 31)
    mines: [4, 6, 8, 10]
