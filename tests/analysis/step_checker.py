"""A naive checker of an argument's steps. It knows only the view, and what earlier steps have said."""

import re
from itertools import product

import numpy as np

from analysis.spellings import neighbours

CELLS = r"(?:r\d+c\d+(?:, | and )?)+"


def named(text):
    return {(int(row), int(col)) for row, col in re.findall(r"r(\d+)c(\d+)", text)}


def check_steps(steps, view, total, proven_elsewhere):
    """Return what the steps prove. Only a `given` step may take cells from `proven_elsewhere`."""
    hidden = set(map(tuple, np.argwhere(view < 0).tolist()))
    facts, suppositions, limits = [{}], [], []
    for step in steps:
        verdicts = dict.fromkeys(step.safe, 0) | dict.fromkeys(step.mines, 1)
        assert verdicts.keys() <= {*step.cells} <= hidden
        check_words(step, view, hidden, verdicts)
        check_premises(step.text, facts[-1], total)
        for _, clues in suppositions:
            clues.update(step.clues)
        if step.kind == "given":
            assert verdicts.items() <= proven_elsewhere.items()
        elif step.kind == "suppose":
            facts.append(dict(facts[-1]))
            suppositions.append((verdicts, set()))
        elif step.kind == "limit":
            limits.append(checked_limit(step, view, hidden, facts[-1]))
        else:
            assert step.kind in ("clue", "count", "contradiction")
            if step.clues:
                possible = by_clue(step.clues, view, hidden, facts[-1], limits)
            else:
                possible = by_count(total, hidden, facts[-1], limits)
            limits = []
            if step.kind == "contradiction":
                assert not possible
                facts.pop()
                check_refuted(verdicts, *suppositions.pop(), view, facts[-1])
            else:
                assert all(possible[cell] == {mine} for cell, mine in verdicts.items())
        facts[-1] |= verdicts
        assert step.depth == len(suppositions)
    assert (suppositions, limits) == ([], [])
    return facts[0]


def check_words(step, view, hidden, verdicts):
    clues = re.findall(r"he (\d) at r(\d+)c(\d+)", step.text)
    assert [(view[at], at) for at in step.clues] == [(int(n), (int(r), int(c))) for n, r, c in clues]
    assert named(step.text) <= {*step.clues, *hidden}
    assert verdicts.keys() <= named(step.text) or re.search(r"\d more\b(?! mine)", step.text)
    conclusion = re.split(r", so |\. So |Suppose that |proven that ", step.text)[-1] if verdicts else ""
    for cells, verdict in re.findall(r"(.*?) (?:is|are) (safe|a mine|mines)", conclusion):
        assert all(verdicts[cell] == (verdict != "safe") for cell in named(cells))


def check_premises(text, facts, total):
    """The cells that a step calls safe or mined on its way must be known so."""
    for cells in re.findall(rf"[Ss]ince ({CELLS}) (?:is|are) safe", text):
        assert {facts[cell] for cell in named(cells)} == {0}
    for cells in re.findall(rf"(?:has (?:a mine|mines|its (?:\d )?mines?,) at|counting) ({CELLS})", text):
        assert {facts[cell] for cell in named(cells)} == {1}
    for left in re.findall(r"board has (\d+) mines? left", text):
        assert int(left) == total - sum(facts.values())


def fillings(clue, view, hidden, facts):
    """Every way to mine a clue's hidden neighbours that fits its number and the facts."""
    cells = [cell for cell in neighbours(clue, view.shape) if cell in hidden]
    ways = product(*([facts[cell]] if cell in facts else [0, 1] for cell in cells))
    return [dict(zip(cells, way, strict=True)) for way in ways if sum(way) == view[clue]]


def checked_limit(step, view, hidden, facts):
    """Return the cells, and the numbers of mines in them that the step's text allows."""
    words, number = re.search(r"(at least|at most|must have its) (\d)?", step.text).groups("1")
    allowed = range(int(number) + 1) if words == "at most" else range(int(number), 9)
    (clue,) = step.clues
    cells = named(re.search(rf"mines? (?:among|at) ({CELLS})(?:\.$|as )", step.text)[1])
    assert all(sum(way[cell] for cell in cells) in allowed for way in fillings(clue, view, hidden, facts))
    return cells, allowed


def by_clue(clues, view, hidden, facts, limits):
    """Map each cell to the values that it can take; empty if nothing fits."""
    (clue,) = clues
    ways = fillings(clue, view, hidden, facts)
    ways = [way for way in ways if all(sum(map(way.get, cells)) in allowed for cells, allowed in limits)]
    return {cell: {way[cell] for way in ways} for cell in ways[0]} if ways else {}


def by_count(total, hidden, facts, limits):
    rest, left = hidden - facts.keys(), {total - sum(facts.values())}
    for cells, allowed in limits:
        assert cells <= rest  # so no cell is counted twice
        rest -= cells
        left = {mines - inside for mines in left for inside in allowed if inside <= len(cells)}
    left &= {*range(len(rest) + 1)}
    values = {0 for mines in left if mines < len(rest)} | {1 for mines in left if mines}
    return {None: values} | dict.fromkeys(rest, values) if left else {}


def check_refuted(verdicts, supposed, clues, view, facts):
    """Another cell may share the verdict if no clue that was read can tell it from the supposed one."""
    ((cell, mine),) = supposed.items()
    assert verdicts == dict.fromkeys([cell, *verdicts], 1 - mine)
    for other, clue in product(verdicts, clues):
        assert (other in neighbours(clue, view.shape)) == (cell in neighbours(clue, view.shape))
