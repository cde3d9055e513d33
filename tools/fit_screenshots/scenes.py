"""Draw a piece of a screenshot, with the answers that the two networks should give for it."""

import io
import math
from typing import NamedTuple

import numpy as np
from chance import BLACK, WHITE, Chance, Colour, mix
from glyphs import Glyphs
from PIL import Image, ImageDraw
from scipy import ndimage
from skins import Skin

from minesweep.boards.reading.screenshot.networks import (
    FINDER_PITCHES,
    FINDER_STRIDE,
    PATCH_PITCH,
    PATCH_SIDE,
    SYMBOLS,
)

SIDE = 104  # of what the finder sees
_AROUND = np.ones((3, 3), int)
_POINTER = [(0, 0), (0, 16), (4, 12), (7, 19), (10, 18), (7, 11), (12, 11)]
_HAND = [(4, 0), (7, 0), (7, 6), (15, 8), (15, 15), (13, 20), (5, 20), (0, 11), (1, 9), (4, 11)]
Box = tuple[int, int, int, int]


class Scene(NamedTuple):
    picture: np.ndarray
    answers: np.ndarray  # the finder's six outputs, at each of its places
    patches: list[tuple[np.ndarray, int]]  # each with its index in SYMBOLS


def draw_scene(chance: Chance, glyphs: Glyphs) -> Scene:
    """Draw a board among clutter. A board at a scale far from the finder's does not count as one."""
    low, high = FINDER_PITCHES
    scale = chance.choices(["right", "small", "large", "no board"], [78, 4, 8, 10])[0]
    least, most = {"small": (low / 2, low * 0.74), "large": (high * 1.25, high * 3)}.get(
        scale, (low * 0.95, high * 1.04)
    )
    seen_pitch = math.exp(chance.uniform(math.log(least), math.log(most)))
    pitch = 12 if scale == "small" else chance.choice([12, 14, 16, 16, 16, 18, 20, 22, 24, 24, 28, 32])
    aspect = chance.uniform(0.85, 1.18) if chance.maybe(0.1) else 1
    width, height = round(SIDE * pitch / seen_pitch), round(SIDE * pitch / seen_pitch * aspect)

    skin = Skin(chance, glyphs, pitch)
    page = chance.choice([skin.backing, skin.backing, skin.hidden, WHITE, chance.colour(), chance.colour()])
    canvas = Image.new("RGB", (width, height), page)
    clutter(
        canvas, chance, glyphs, page, pitch, chance.choice([0, 1, 3, 8] if scale == "no board" else [0, 2, 6])
    )
    (left, cols), (top, rows) = _extent(chance, width, pitch), _extent(chance, height, pitch)
    board = (left, top, left + cols * pitch, top + rows * pitch)
    cells, cover = _position(chance, rows, cols), (0, 0, 0, 0)
    if scale != "no board":
        frame(canvas, chance, glyphs, skin, board, page)
        skin.draw(canvas, cells, left, top)
        cover = _overlay(canvas, chance, glyphs, pitch)
    canvas = degrade(canvas, chance, pitch)

    places = (np.arange(SIDE // FINDER_STRIDE) + 0.5) * FINDER_STRIDE / SIDE
    x, y = np.meshgrid(places * width, places * height)
    col, row = (x - left) / pitch, (y - top) / pitch
    inside = _within(board, x, y) & ~_within(cover, x, y) & (scale == "right")
    opened = np.char.isdigit(cells)[row.astype(int).clip(0, rows - 1), col.astype(int).clip(0, cols - 1)]
    waves = [wave(math.tau * place) for place in (col, row) for wave in (np.cos, np.sin)]
    resampling = chance.choice([Image.Resampling.BILINEAR, Image.Resampling.BILINEAR, Image.Resampling.BOX])
    patches = [] if scale == "no board" else _patches(canvas, (width, height), chance, cells, board, cover)
    picture = np.asarray(canvas.resize((SIDE, SIDE), resampling))
    return Scene(picture, np.stack([inside, opened, *waves]).astype(np.float16), patches)


def _within(box: Box, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (box[0] <= x) & (x < box[2]) & (box[1] <= y) & (y < box[3])


def _extent(chance: Chance, length: int, pitch: int) -> tuple[int, int]:
    """Choose where a board starts along one axis, and how many cells it has. It may run off either end."""
    near, far = (
        chance.choices(
            [-chance.uniform(1, 2) * pitch, chance.uniform(0, pitch), chance.uniform(0, 0.45) * length],
            [4, 2, 5],
        )[0]
        for _ in range(2)
    )
    count = max(3, int((length - near - far) / pitch))
    return round(near if chance.maybe(0.5) else length - far - count * pitch), count


def play(mined: np.ndarray, clicked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's number, and the cells that are open once the safe ones of `clicked` are clicked."""
    counts, opened = ndimage.convolve(mined.astype(int), _AROUND, mode="constant"), clicked & ~mined
    openings, _ = ndimage.label(counts == 0, _AROUND)
    reached = np.isin(openings, openings[opened & (counts == 0)])
    return counts, opened | ndimage.binary_dilation(reached, _AROUND)


def _position(chance: Chance, rows: int, cols: int) -> np.ndarray:
    """Play part of a game. Many numbers are then replaced at random, so that 6, 7 and 8 are common."""
    rng = np.random.default_rng(chance.getrandbits(32))
    mined = rng.random((rows, cols)) < chance.uniform(0.04, 0.25)
    progress = ndimage.gaussian_filter(rng.random((rows, cols)), 2)
    counts, opened = play(
        mined, progress > np.quantile(progress, chance.choice([1, 0.99, 0, *rng.random(9)]))
    )
    replaced = (counts > 0) & (rng.random((rows, cols)) < chance.uniform(0.2, 0.8))
    cells = np.where(opened, np.where(replaced, rng.integers(3, 9, (rows, cols)), counts).astype("U1"), "H")
    met = mined & ndimage.binary_dilation(opened, _AROUND)
    if chance.maybe(0.3):
        cells[mined] = "*"
    cells[met & (rng.random((rows, cols)) < chance.choice([0, 0.5, 0.8, 1]))] = "F"
    if chance.maybe(0.1):
        cells[(cells == "H") & (rng.random((rows, cols)) < 0.06)] = "?"
    return cells


def _write(
    canvas: Image.Image, chance: Chance, glyphs: Glyphs, at: tuple[int, int], size: float, ink: Colour
) -> None:
    text = chance.choice(glyphs.texts)
    size = max(3, round(size))
    canvas.paste(ink, at, text.resize((max(1, text.width * size // text.height), size), Image.Resampling.BOX))


def clutter(
    canvas: Image.Image, chance: Chance, glyphs: Glyphs, page: Colour, pitch: int, count: int
) -> None:
    """Draw what else a screen may show: wallpaper, panels, paragraphs, toolbars and lists."""
    draw = ImageDraw.Draw(canvas)
    if count and chance.maybe(0.25):
        grain = chance.choice([2, 4, 10, 40])
        noise = Image.frombytes("RGB", (grain, grain), chance.randbytes(3 * grain * grain))
        canvas.paste(
            Image.blend(canvas, noise.resize(canvas.size, Image.Resampling.BILINEAR), chance.random())
        )
    for _ in range(count):
        x, y = chance.randint(-pitch, canvas.width), chance.randint(-pitch, canvas.height)
        size, ink = max(4, round(pitch * chance.uniform(0.3, 1.5))), chance.ink(page)
        step, thing = (
            round(size * chance.uniform(1.1, 2)),
            chance.choice(["panel", "text", "text", "icons", "list"]),
        )
        if thing == "panel":
            box = (x, y, x + chance.randint(4, canvas.width), y + chance.randint(4, canvas.height))
            draw.rectangle(box, chance.colour(), chance.choice([None, ink]))
        for index in range(chance.randint(1, 7) * (thing != "panel")):
            if thing == "icons":
                at = x // 2 + index * step
                draw.rectangle((at - 1, y - 1, at + size, y + size), None, chance.choice([None, ink]))
                icon = glyphs.icon(chance, "other", ink).resize((size, size), Image.Resampling.BOX)
                canvas.paste(icon, (at, y), icon)
            else:
                _write(canvas, chance, glyphs, (x // 2, y // 2 + index * step), size, ink)
            if thing == "list":
                draw.line([(0, y // 2 + index * step - 2), (x, y // 2 + index * step - 2)], ink)


def frame(canvas: Image.Image, chance: Chance, glyphs: Glyphs, skin: Skin, board: Box, page: Colour) -> None:
    """Draw a game's window around the board: rims, bars with counters and buttons, and labels of rows."""
    draw, pitch = ImageDraw.Draw(canvas), skin.pitch
    left, top, right, bottom = board
    paper = chance.choice([page, skin.backing, skin.hidden, chance.colour()])
    bevelled = chance.maybe(0.75 if skin.styles[0] == "bevelled" else 0.1)
    paper = skin.hidden if bevelled and chance.maybe(0.8) else paper
    light, dark = mix(paper, WHITE, chance.uniform(0.3, 1)), mix(paper, BLACK, chance.uniform(0.25, 0.6))
    thin = max(1, round(pitch * chance.uniform(0.05, 0.22)))
    rim = round(pitch * chance.choice([0, chance.uniform(0, 0.5), chance.uniform(0.4, 1.2)]))
    rim = max(rim, 3 * thin) if bevelled else rim
    bar = round(pitch * chance.uniform(0.9, 2.6))
    above, below = (bar + rim) * chance.maybe(0.75), (bar + rim) * chance.maybe(0.25)

    def panel(box: Box, grow: int, first: Colour, second: Colour, fill: Colour) -> None:
        x0, y0, x1, y1 = box[0] - grow, box[1] - grow, box[2] + grow - 1, box[3] + grow - 1
        draw.rectangle((x0, y0, x1, y1), second)
        draw.polygon([(x0, y0), (x1, y0), (x1 - grow, y0 + grow), (x0 + grow, y1 - grow), (x0, y1)], first)
        draw.rectangle((box[0], box[1], box[2] - 1, box[3] - 1), fill)

    window = (left - rim, top - rim - above, right + rim, bottom + rim + below)
    panel(window, thin * (bevelled or chance.maybe(0.3)), light if bevelled else dark, dark, paper)
    if bevelled or chance.maybe(0.25):
        panel(board, thin, dark, light if bevelled else dark, paper)
    for y in [top - above] * bool(above) + [bottom + rim] * bool(below):
        fill = paper if bevelled or chance.maybe(0.5) else chance.colour()
        panel((left, y, right, y + bar), thin * bevelled, dark, light, fill)
        x, size = left + chance.randint(0, pitch), round(bar * chance.uniform(0.4, 0.8))
        y += (bar - size) // 2
        while x < right - size:
            thing = chance.choice(["counter", "button", "text"])
            if thing == "counter":
                draw.rectangle((x, y, x + 2 * size, y + size), chance.choice([BLACK, fill]))
                ink = chance.choice([(255, 0, 0), chance.ink(fill)])
                for place in range(3):
                    digit = chance.choice(glyphs.stroked)[chance.choice("1235888")].resize(
                        (size // 2, size - 2)
                    )
                    canvas.paste(ink, (x + 1 + place * size * 2 // 3, y + 1), digit)
            elif thing == "button":
                panel((x, y, x + size, y + size), thin * chance.maybe(0.6), light, dark, fill)
                icon = glyphs.icon(
                    chance, chance.choice(["other", "other", "flag", "mine"]), chance.ink(fill)
                )
                icon = icon.resize((size, size), Image.Resampling.BOX)
                canvas.paste(icon, (x, y), icon)
            else:
                _write(canvas, chance, glyphs, (x, y), size * 0.7, chance.ink(fill))
            x += round(size * chance.uniform(2.2, 6))
    if chance.maybe(0.06):
        labels, ink = glyphs.digits(chance, pitch), chance.ink(paper)
        spots = [(x, top - pitch) for x in range(left, right, pitch)]
        spots += [(left - pitch, y) for y in range(top, bottom, pitch)]
        for index, (x, y) in enumerate(spots):
            label = labels[str(index % 8 + 1)]
            canvas.paste(ink, (x + (pitch - label.width) // 2, y + (pitch - label.height) // 2), label)


def _overlay(canvas: Image.Image, chance: Chance, glyphs: Glyphs, pitch: int) -> Box:
    """Draw what may lie over a board: uneven light, pointers, a dialog. Return the dialog's box."""
    draw = ImageDraw.Draw(canvas)
    if chance.maybe(0.2):
        grain = chance.choice([2, 2, 3, 30])
        light = Image.frombytes("L", (grain, grain), chance.randbytes(grain * grain))
        light = light.resize(canvas.size, Image.Resampling.BILINEAR).convert("RGB")
        canvas.paste(Image.blend(canvas, light, chance.uniform(0.05, 0.35 if grain < 30 else 0.12)))
    for _ in range(chance.choice([0, 0, 1, 2])):
        x, y, size = (
            chance.randrange(canvas.width),
            chance.randrange(canvas.height),
            pitch / chance.uniform(16, 36),
        )
        outline = [(x + dx * size, y + dy * size) for dx, dy in chance.choice([_POINTER, _POINTER, _HAND])]
        draw.polygon(outline, *chance.choice([(WHITE, BLACK), (WHITE, BLACK), (BLACK, WHITE)]))
    if not chance.maybe(0.07):
        return (0, 0, 0, 0)
    x, y = chance.randrange(canvas.width) - pitch, chance.randrange(canvas.height) - pitch
    dialog = Image.new(
        "RGB", [round(pitch * chance.uniform(1.5, most)) for most in (8, 5)], fill := chance.colour()
    )
    for line in range(pitch // 3, dialog.height, pitch):
        _write(dialog, chance, glyphs, (pitch // 3, line), pitch * chance.uniform(0.4, 0.9), chance.ink(fill))
    canvas.paste(dialog, (x, y))
    return (x, y, x + dialog.width, y + dialog.height)


def degrade(canvas: Image.Image, chance: Chance, pitch: int) -> Image.Image:
    """Zoom and compress a picture, as browsers and chat programs do."""
    if chance.maybe(0.45):
        zoom = chance.uniform(max(0.55, 10 / pitch), 1.3)
        ways = [Image.Resampling.BILINEAR, Image.Resampling.BICUBIC] + [Image.Resampling.NEAREST] * (
            zoom > 0.9
        )
        canvas = canvas.resize([round(side * zoom) for side in canvas.size], chance.choice(ways))
    if chance.maybe(0.3):
        canvas.save(file := io.BytesIO(), "JPEG", quality=chance.randint(35, 92))
        canvas = Image.open(file).convert("RGB")
    return canvas


def _patches(
    canvas: Image.Image, size: tuple[int, int], chance: Chance, cells: np.ndarray, board: Box, cover: Box
) -> list[tuple[np.ndarray, int]]:
    """Cut out up to two cells of each symbol, a little off centre. `size` is the canvas's before zooming."""
    pitch = (board[2] - board[0]) // cells.shape[1]
    cells = np.pad(cells, 1, constant_values="X")
    row, col = np.indices(cells.shape) - 0.5
    x, y = board[0] + col * pitch, board[1] + row * pitch
    covered = sum(_within(cover, x + dx * pitch, y + dy * pitch) for dx in (-0.3, 0.3) for dy in (-0.3, 0.3))
    cells[covered == 4] = "X"
    rim = math.ceil(0.72 * pitch)
    usable = _within((rim, rim, size[0] - rim, size[1] - rim), x, y) & (covered % 4 == 0)
    zoom_x, zoom_y = canvas.width / size[0], canvas.height / size[1]
    patches = []
    for char in SYMBOLS + "?":
        spots = np.flatnonzero(usable & (cells == char)).tolist()
        for spot in chance.sample(spots, min(2, len(spots))):
            half = pitch * PATCH_SIDE / PATCH_PITCH / 2 * chance.uniform(0.96, 1.04)
            at_x, at_y = (along.flat[spot] + pitch * chance.triangular(-0.09, 0.09) for along in (x, y))
            box = (
                (at_x - half) * zoom_x,
                (at_y - half) * zoom_y,
                (at_x + half) * zoom_x,
                (at_y + half) * zoom_y,
            )
            patch = canvas.resize((PATCH_SIDE, PATCH_SIDE), Image.Resampling.BICUBIC, box)
            patches.append((np.asarray(patch), SYMBOLS.index(char.replace("?", "H"))))
    return patches
