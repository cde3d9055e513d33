"""Positions from play, and the ways people and programs write them."""

import hashlib
import json

import numpy as np
from hypothesis import strategies as st

from minesweep.boards.writers import layout_text, mbf_bytes, mine_text


def neighbours(cell, shape):
    block = [(cell[0] + r, cell[1] + c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]
    return [(r, c) for r, c in block if 0 <= r < shape[0] and 0 <= c < shape[1]]


def opened(layout, clicks):
    view = np.full(layout.shape, -1, np.int8)
    pending = [cell for cell in clicks if not layout[cell]]
    while pending:
        if view[cell := pending.pop()] == -1:
            view[cell] = sum(layout[other] for other in neighbours(cell, layout.shape))
            pending += neighbours(cell, layout.shape) if view[cell] == 0 else []
    return view


def played(seed, rows, cols, clicks=None):
    """A view, its mine count, and flags on some of the mines."""
    rng = np.random.default_rng(seed)
    layout = rng.random((rows, cols)) < rng.uniform(0.1, 0.35)
    clicks = clicks or rng.integers(1, 2 + rows * cols // 3)
    view = opened(layout, zip(rng.integers(rows, size=clicks), rng.integers(cols, size=clicks), strict=True))
    return view, int(layout.sum()), layout & (rng.random(layout.shape) < rng.choice([0, 0.4]))


def positions(least=1, most=12):
    return st.builds(played, st.integers(0, 2**32), st.integers(least, most), st.integers(least, most))


def cells(view, flags, hidden="H", zero="0", flag="F"):
    symbols = {-1: hidden, 0: zero}
    return [
        [flag if flagged else symbols.get(value, str(value)) for value, flagged in zip(*row, strict=True)]
        for row in zip(view.tolist(), flags.tolist(), strict=True)
    ]


def joined(rows, separator=""):
    return "".join(separator.join(row) + "\n" for row in rows)


def labelled(rows, first=0, corner=""):
    top = [corner, *(str(first + col) for col in range(len(rows[0])))]
    return [top, *([str(first + index), *row] for index, row in enumerate(rows))]


def markdown(rows):
    head, *body = (f"| {' | '.join(row)} |\n" for row in rows)
    return head + "|---" * len(rows[0]) + "|\n" + "".join(body)


def board_file(view, mines, rows):
    head = f"# MINESWEEPER-BOARD v0.1\nrows: {view.shape[0]}\ncolumns: {view.shape[1]}\nmines: {mines}\n"
    return f"{head}\n[view]\n{joined(rows)}"


def keycaps(rows):
    return [[cell + "\ufe0f\u20e3" * cell.isdigit() for cell in row] for row in rows]


def framed(rows, wall, separator=" "):
    lines = [f"{wall} {separator.join(row)} {wall}\n" for row in rows]
    rule = "-" * (len(lines[0]) - 1) + "\n"
    return rule + "".join(lines) + rule


def coordinates(rows, first):
    entries = (f"({r},{c}): {cell}" for r, row in enumerate(rows, first) for c, cell in enumerate(row, first))
    return "\n".join(entries)


def size(view, mines):
    return f"{view.shape[1]}x{view.shape[0]}x{mines}\n"


# Each takes a view, its mine count and its flags. These name their format, so they never collide.
EXPLICIT = {
    "ours": lambda v, m, f: mine_text(v, m),
    "jsminesweeper": lambda v, m, f: size(v, m) + joined(cells(v, f)),
    "jsminesweeper, lost": lambda v, m, f: size(v, m) + joined(cells(v, f, flag="?")),
    "java": lambda v, m, f: size(v, m) + joined(cells(v, f, "h", flag="M")) + "Game created by Explorer\n",
    "board": lambda v, m, f: board_file(v, m, cells(v, f, "U")),
    "emoji board": lambda v, m, f: board_file(v, m, keycaps(cells(v, f, "⬜", flag="🚩"))),
    "toollib json": lambda v, m, f: json.dumps(np.where(f, 11, np.where(v < 0, 10, v)).tolist()),
    "toollib printed": lambda v, m, f: repr(np.where(f, 11, np.where(v < 0, 10, v))),
    "record": lambda v, m, f: json.dumps({"mines": m, "view": joined(cells(v, f)).split()}),
    "java, with its unseen mines": lambda v, m, f: size(v, m) + joined(cells(v, f, "m", flag="M")),
    "coordinates from 0": lambda v, m, f: coordinates(cells(v, f), 0),
    "coordinates from 1": lambda v, m, f: coordinates(cells(v, f), 1),
}
FREE = {
    "compact": lambda v, m, f: joined(cells(v, f)),
    "lower case": lambda v, m, f: joined(cells(v, f, "h", flag="f"), " "),
    "minesweepr": lambda v, m, f: joined(cells(v, f, "x", ".", "*")),
    "minus one": lambda v, m, f: joined(cells(v, f, "-1", flag="-1"), " "),
    "minus one, sized": lambda v, m, f: "{} {} {}\n".format(*v.shape, m) + FREE["minus one"](v, m, f),
    "floats": lambda v, m, f: joined([[f"{value:.18e}" for value in row] for row in v.tolist()], " "),
    "question marks": lambda v, m, f: joined(cells(v, f, "?", "."), ","),
    "dots": lambda v, m, f: joined(cells(v, f, "."), " "),
    "dashes": lambda v, m, f: joined(cells(v, f, "-")),
    "hashes": lambda v, m, f: joined(cells(v, f, "#", "_")),
    "tabs": lambda v, m, f: joined(cells(v, f), "\t"),
    "semicolons": lambda v, m, f: "Board;;\n" + joined(cells(v, f), ";") + ";" * (v.shape[1] - 1),
    "empty is hidden": lambda v, m, f: joined(labelled(cells(v, f, "")), ","),
    "empty is zero": lambda v, m, f: joined(labelled(cells(v, f, zero="")), ","),
    "forum": lambda v, m, f: (
        f"Help, {m} mines!\n\n```text\n{joined(cells(v, f, '_', flag='!'), ' ')}```\nThanks"
    ),
    "labels from 0": lambda v, m, f: joined(labelled(cells(v, f, ".")), "  "),
    "labels from 1": lambda v, m, f: joined(labelled(cells(v, f, "?"), 1, "row"), ","),
    "markdown": lambda v, m, f: markdown(cells(v, f, "?")),
    "markdown, labelled": lambda v, m, f: markdown(labelled(cells(v, f), 1)),
    "double spaced": lambda v, m, f: joined(cells(v, f), " ").replace("\n", "\n\n"),
    "minus two": lambda v, m, f: joined(cells(v, f, "-2", flag="-1"), "\t"),
    "nines": lambda v, m, f: joined(cells(v, f, "9"), " "),
    "bang frame": lambda v, m, f: framed(cells(v, f, "#", "."), "!"),
    "framed spaces are zeros": lambda v, m, f: framed(cells(v, f, "#", " "), "|"),
    "sized spaces are hidden": lambda v, m, f: size(v, m) + framed(cells(v, f, " "), "!"),
    "sized blank rows": lambda v, m, f: size(v, m) + joined(cells(v, f, "#", ""), ","),
    "sample answer": lambda v, m, f: joined(cells(v, f, "X"), "  ") + "\nReply so:\n[[1, 2], [4, 0]]\n",
}


def bits(layout, per_digit):
    text = "".join(map(str, layout.ravel().astype(int))).ljust(layout.size + -layout.size % per_digit, "0")
    return "".join(
        np.base_repr(int(text[at : at + per_digit], 2), 32) for at in range(0, len(text), per_digit)
    )


def tatham_masked(layout):
    data = bytearray(np.packbits(layout))
    first, second = slice(len(data) // 2), slice(len(data) // 2, None)
    for seed, target in ((second, first), (first, second)):
        stream = b"".join(hashlib.sha1(data[seed] + str(n).encode()).digest() for n in range(9))
        data[target] = bytes(a ^ b for a, b in zip(data[target], stream, strict=False))
    return bits(np.unpackbits(np.array(data), count=layout.size), 4).lower()


def numbers(layout):
    return np.where(layout, -1, opened(layout, np.ndindex(layout.shape))).tolist()


# Each takes a layout and its first click. Those of the second table bring that click along.
LAYOUTS = {
    "text": lambda mined, click: layout_text(mined),
    "array": lambda mined, click: mined,
    "mbf": lambda mined, click: mbf_bytes(mined),
    "hex": lambda mined, click: mbf_bytes(mined).hex(" "),
    "pttacg": lambda mined, click: "b={1:02}{0:02}&m=".format(*mined.shape) + bits(mined, 5).lower(),
    "other key": lambda mined, click: json.dumps({"mineMap": mined.tolist()}),
    "pairs": lambda mined, click: {"rows": len(mined), "cols": len(mined[0]), "mines": np.argwhere(mined)},
}
CLICKED_LAYOUTS = {
    "record": lambda mined, click: {
        "layout": layout_text(mined),
        "click_row": click[0],
        "click_col": click[1],
    },
    "tatham": lambda mined, click: "{1}x{0}:{3},{2},u".format(*mined.shape, *click) + bits(mined, 4).lower(),
    "tatham link": lambda mined, click: (
        "https://example.org/mines.html#{1}x{0}%3A{3}%2C{2}%2Cm".format(*mined.shape, *click)
        + tatham_masked(mined)
    ),
    "layout and mask": lambda mined, click: {"layout": mined, "revealed": opened(mined, [click]) >= 0},
    "grid and mask": lambda mined, click: json.dumps(
        {"grid": numbers(mined), "hidden": (opened(mined, [click]) < 0).tolist(), "mines": int(mined.sum())}
    ),
}
