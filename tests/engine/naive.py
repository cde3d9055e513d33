"""Slow and obvious versions of what the kernels do. They share no code with them."""

import hashlib
from fractions import Fraction
from functools import cache
from itertools import combinations, count

import numpy as np


def parse_view(rows):
    return np.array([[-1 if symbol == "H" else int(symbol) for symbol in row] for row in rows], np.int8)


def cells_of(mask):
    return {(int(row), int(col)) for row, col in np.argwhere(mask)}


@cache
def around(shape, cell):
    rows, cols = (range(max(at - 1, 0), min(at + 2, side)) for at, side in zip(cell, shape, strict=True))
    return frozenset((row, col) for row in rows for col in cols) - {cell}


def flood(shape, mines, cell):
    """Find the cells that a click opens."""
    opened, waiting = set(), [] if cell in mines else [cell]
    while waiting:
        cell = waiting.pop()
        if cell not in opened:
            opened.add(cell)
            if not around(shape, cell) & mines:
                waiting += around(shape, cell)
    return opened


def three_bv(shape, mines):
    closed, clicks = set(np.ndindex(shape)) - mines, 0
    for cell in sorted(closed):
        if cell in closed and not around(shape, cell) & mines:
            closed -= flood(shape, mines, cell)
            clicks += 1
    return clicks + len(closed)


def view_of(shape, mines, opened):
    view = np.full(shape, -1, np.int8)
    for cell in opened:
        view[cell] = len(around(shape, cell) & mines)
    return view


def clues_of(view):
    hidden = cells_of(view < 0)
    return [(around(view.shape, cell) & hidden, int(view[cell])) for cell in cells_of(view >= 0)]


def layouts(view, mines):
    clues = set(clues_of(view))
    placements = map(frozenset, combinations(sorted(cells_of(view < 0)), mines))
    return [placed for placed in placements if all(len(cells & placed) == due for cells, due in clues)]


def risks(view, mines):
    fitting = layouts(view, mines)
    return {cell: Fraction(sum(cell in one for one in fitting), len(fitting)) for cell in cells_of(view < 0)}


def local_deductions(view, subsets):
    safe, mined = set(), set()
    while True:
        known = len(safe) + len(mined)
        clues = [(cells - safe - mined, due - len(cells & mined)) for cells, due in clues_of(view)]
        if subsets:
            clues += [(big - part, more - less) for big, more in clues for part, less in clues if part < big]
        for cells, due in clues:
            if due in (0, len(cells)):
                (mined if due else safe).update(cells)
        if len(safe) + len(mined) == known:
            return safe, mined


def play_safest(shape, mines, click, logic):
    """Play as the solver `safest` does. Return whether it won, and its number of guesses."""
    opened, guesses = flood(shape, mines, click), 0
    while opened and len(opened) + len(mines) < shape[0] * shape[1]:
        view = view_of(shape, mines, opened)
        safe = set() if logic == "exact" else local_deductions(view, logic == "subset")[0]
        if not safe:
            lowest, cell = min((risk, cell) for cell, risk in risks(view, len(mines)).items())
            guesses += lowest > 0 or logic != "exact"
            if cell in mines:
                return False, guesses
            safe = {cell}
        for cell in safe:
            opened |= flood(shape, mines, cell)
    return bool(opened), guesses


def play_limited(shape, mines, click, logic, seed):
    """Play as the solver `naive` does. Return its guesses, each a cell and its true risk, and whether it won.

    With a `seed` it guesses at random, and with None by the risk that single clues suggest.
    """
    opened, guesses = flood(shape, mines, click), []
    while opened and len(opened) + len(mines) < shape[0] * shape[1]:
        view = view_of(shape, mines, opened)
        truth = risks(view, len(mines))
        safe, mined = local_deductions(view, logic == "subset")
        if logic == "exact":
            safe, mined = ({cell for cell, risk in truth.items() if risk == sure} for sure in (0, 1))
        if not safe:
            unknown = sorted(cells_of(view < 0) - mined)
            if seed is None:
                cell = min(unknown, key=lambda at: _local_risk(view, mined, len(mines), at))
            else:
                cell = unknown[(_splitmix(_splitmix(seed, 0), len(unknown)) >> 32) * len(unknown) >> 32]
            guesses.append((cell, truth[cell]))
            if cell in mines:
                return guesses, False
            safe = {cell}
        for cell in safe:
            opened |= flood(shape, mines, cell)
    return guesses, bool(opened)


def _local_risk(view, mined, mines, cell):
    clues = [(cells, due) for cells, due in clues_of(view) if cell in cells]
    shares = [Fraction(due - len(cells & mined), len(cells - mined)) for cells, due in clues]
    return max(shares, default=Fraction(mines - len(mined), int((view < 0).sum()) - len(mined)))


def wins_by_click(view, mines):
    """For each hidden cell, the most layouts that a strategy which starts there can win."""
    hidden = sorted(cells_of(view < 0))

    def outcomes(fitting, cell):
        parts = {}
        for one in fitting:
            if cell not in one:
                parts.setdefault(len(around(view.shape, cell) & one), []).append(one)
        return [tuple(part) for part in parts.values()]

    @cache
    def wins(fitting):
        splits = [parts for cell in hidden if (parts := outcomes(fitting, cell)) != [fitting]]
        return 1 if len(fitting) == 1 else max(sum(map(wins, parts)) for parts in splits)

    fitting = tuple(layouts(view, mines))
    return {cell: sum(map(wins, outcomes(fitting, cell))) for cell in hidden}, len(fitting)


def random_position(rng, most_hidden):
    """Draw a view that some layout fits, though play might never reach it, with its mine count."""
    while True:
        shape = tuple(int(side) for side in rng.integers(1, 7, 2))
        mines = cells_of(rng.random(shape) < rng.uniform(0.05, 0.5))
        opened = cells_of(rng.random(shape) < rng.uniform(0.1, 0.9)) - mines
        if len(mines) < shape[0] * shape[1] - len(opened) <= most_hidden:
            return view_of(shape, mines, opened), len(mines)


def _splitmix(seed, index):
    word = (seed + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    return word ^ word >> 31


def documented_layout(rows, cols, mines, convention, click, seed, trial):
    """Deal a layout by the function that docs/reference/rules.md states."""
    cells = list(np.ndindex(rows, cols))
    banned = {"safe": {click}, "opening": {click} | around((rows, cols), click)}.get(convention, set())
    allowed = set(cells) - banned
    text = f"{rows} {cols} {mines} {convention} {click[0]} {click[1]} {seed}"
    start = _splitmix(int(hashlib.sha256(text.encode()).hexdigest()[:16], 16), trial)
    sixteenths = min(16 * mines // max(len(allowed), 1), 15)
    mined = set()
    for row, col in allowed:
        bits = [_splitmix(start, 16 * row + 4 * (col // 64) + digit) >> col % 64 & 1 for digit in range(4)]
        if sum(bit << digit for digit, bit in enumerate(bits)) + sixteenths >= 16:
            mined.add((row, col))
    for index in count(4096):
        if len(mined) == mines:
            break
        word = _splitmix(start, index)
        cell = (word >> 32) % 2 ** (rows - 1).bit_length(), word % 2 ** (cols - 1).bit_length()
        if cell in allowed:
            (mined.add if len(mined) < mines else mined.discard)(cell)
    return relocated(cells, mined, click) if convention == "relocate" else mined


def relocated(cells, mined, click):
    return mined - {click} | {next(cell for cell in cells if cell not in mined)} if click in mined else mined
