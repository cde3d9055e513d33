"""A solver as a program. It needs nothing of ours, and would be as short in any language. From this folder:

minesweep run experiment=games board=beginner solver='exec:python3 one_clue.py' trials=1000
"""

import random
import sys


def choose(rows, rng):
    """The cells that one clue proves safe, or else a random one that is no known mine."""
    cells = {(r, c): symbol for r, row in enumerate(rows) for c, symbol in enumerate(row)}
    hidden = {cell for cell, symbol in cells.items() if symbol == "H"}
    clues = [
        (int(symbol), hidden & {(r + dr, c + dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1)})
        for (r, c), symbol in cells.items()
        if symbol not in "H0"
    ]
    mines = {cell for number, around in clues if len(around) == number for cell in around}
    safe = {cell for number, around in clues if len(around & mines) == number for cell in around - mines}
    return sorted(safe) or [rng.choice(sorted(hidden - mines))]


print("hello one-clue 1", flush=True)
for line in sys.stdin:
    word, *rest = line.split()
    if word == "game":
        rng = random.Random(int(rest[3]))
    elif word == "view":
        print("open", *(number for cell in choose(rest, rng) for number in cell), flush=True)
    elif word == "end":
        print("ok", flush=True)
