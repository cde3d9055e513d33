"""Invent the look of a game, and draw a board in it."""

import numpy as np
from chance import BLACK, WHITE, Chance, Colour, mix
from glyphs import Glyphs, outlined, tinted
from PIL import Image, ImageDraw

# Most games colour their numbers somewhat like this.
USUAL_INKS = [
    (0, 0, 255),
    (0, 128, 0),
    (255, 0, 0),
    (0, 0, 128),
    (128, 0, 0),
    (0, 128, 128),
    BLACK,
    (128,) * 3,
]

# Styles of hidden and of opened cells that go together, each with its weight.
STYLES = {
    ("bevelled", "ruled"): 24,
    ("bevelled", "flat"): 3,
    ("bevelled", "sunken"): 4,
    ("bevelled", "gapped"): 2,
    ("gapped", "gapped"): 17,
    ("gapped", "flat"): 6,
    ("glossy", "gapped"): 5,
    ("glossy", "ruled"): 6,
    ("glossy", "sunken"): 3,
    ("ruled", "ruled"): 10,
    ("ruled", "flat"): 2,
    ("chequered", "chequered"): 9,
    ("flat", "ruled"): 3,
    ("flat", "dashed"): 5,
    ("flat", "gapped"): 2,
    ("gapped", "dashed"): 2,
}
_TILE = 48  # tiles are drawn at this size, and then shrunk to the pitch


class Skin:
    def __init__(self, chance: Chance, glyphs: Glyphs, pitch: int) -> None:
        self.chance, self.pitch = chance, pitch
        self.styles = hidden_style, open_style = chance.choices(list(STYLES), list(STYLES.values()))[0]
        hidden = chance.colour()
        if hidden_style == "bevelled" and chance.maybe(0.4):
            hidden = (chance.randint(175, 205),) * 3
        if hidden_style == "bevelled" and chance.maybe(0.7):
            opened = chance.shade(hidden, 0, chance.choice([0, 0.12]))
        else:
            opened = chance.shade(hidden, 0.07, 0.45) if chance.maybe(0.5) else chance.ink(hidden)
        self.hidden, self.opened = hidden, opened
        self.backing = opened if open_style in ("flat", "dashed") else chance.shade(opened, 0.04, 0.35)
        if open_style == "gapped" and chance.maybe(0.3):
            self.backing = chance.ink(opened)
        self.rule = mix(opened, BLACK, 0.35) if chance.maybe(0.4) else chance.shade(opened, 0.05, 0.4)
        self.line = _TILE * chance.choice([1, 1, 1, 1.5, 2]) / pitch
        self.gap = chance.uniform(0.7, 4)
        self.radius = chance.choice([0, 0, 3, 6, 10, chance.uniform(0, 22)])
        self.shift = chance.choice([0, self.line / 2])  # a rule is shared by two cells, or belongs to one
        self.edge = chance.shade(hidden, 0.05, 0.3) if hidden_style in ("chequered", "flat") else None
        self.edge = self.edge if chance.maybe(0.6) else None

        self.tiles = dict.fromkeys("HF?", self._tiles(hidden_style, hidden))
        self.tiles |= dict.fromkeys("012345678", self._tiles(open_style, opened))
        papers = dict.fromkeys("HF?", hidden) | dict.fromkeys("012345678", opened)
        papers["*"], self.tiles["*"] = papers[like := chance.choice("00H")], self.tiles[like]
        recoloured = "F" * chance.maybe(0.25) + "*" * chance.maybe(0.4) + "12345678" * chance.maybe(0.15)
        for char in recoloured:
            papers[char] = mix(papers[char], chance.colour(), chance.uniform(0.3, 1))
            style = hidden_style if char == "F" else open_style
            self.tiles[char] = self._tiles(
                chance.choice([style, "gapped"]) if char in "F*" else style, papers[char]
            )
        if open_style != "flat" and chance.maybe(0.06):  # zeros vanish into the background
            self.tiles["0"] = self._tiles("flat", self.backing)
        self.marks = self._marks(glyphs, papers)

    def _tiles(self, style: str, face: Colour) -> list[Image.Image]:
        """Draw the tiles for the even and the odd cells of a chequerboard."""
        if style == "chequered":
            faces = (face, self.chance.shade(face, 0.015, 0.08))
            return [Image.new("RGB", (self.pitch, self.pitch), colour) for colour in faces]
        tile = Image.new("RGB", (_TILE, _TILE), face)
        getattr(self, f"_{style}")(tile, ImageDraw.Draw(tile), face)
        return [tile.resize((self.pitch, self.pitch), Image.Resampling.BOX)] * 2

    def _flat(self, tile: Image.Image, draw: ImageDraw.ImageDraw, face: Colour) -> None:
        """Leave the tile blank."""

    def _ruled(self, tile: Image.Image, draw: ImageDraw.ImageDraw, face: Colour) -> None:
        near, far = max(1, round(self.line - self.shift)), round(self.shift)
        draw.rectangle((0, 0, _TILE, _TILE), self.rule)
        draw.rectangle((near, near, _TILE - 1 - far, _TILE - 1 - far), face)
        if self.chance.maybe(0.08):
            for dot in range(0, _TILE, 6):
                draw.rectangle((dot, 0, dot + 2, near), face)
                draw.rectangle((0, dot, near, dot + 2), face)

    def _dashed(self, tile: Image.Image, draw: ImageDraw.ImageDraw, face: Colour) -> None:
        inset = self.chance.randint(4, 14)
        for side in (0, _TILE - 1):
            draw.line([(inset, side), (_TILE - 1 - inset, side)], self.rule)
            draw.line([(side, inset), (side, _TILE - 1 - inset)], self.rule)

    def _bevelled(self, tile: Image.Image, draw: ImageDraw.ImageDraw, face: Colour) -> None:
        chance, end = self.chance, _TILE - 1
        light, dark = (
            mix(face, WHITE, chance.triangular(0.1, 1, 1)),
            mix(face, BLACK, chance.uniform(0.2, 0.6)),
        )
        width = chance.choice([3, 4, 5, 6, 6, 6, 8, 9])
        draw.polygon([(0, 0), (end, 0), (0, end)], light)
        draw.polygon([(end, end), (end, 0), (0, end)], dark)
        draw.rectangle((width, width, end - width, end - width), face)
        if chance.maybe(0.25):
            draw.rectangle(
                (chance.choice([0, -3]),) * 2 + (end, end), None, mix(dark, BLACK, 0.6), chance.randint(1, 3)
            )

    def _sunken(self, tile: Image.Image, draw: ImageDraw.ImageDraw, face: Colour) -> None:
        depth = self.chance.randint(3, 10)
        for step in range(depth):
            draw.rectangle(
                (step, step, 2 * _TILE, 2 * _TILE), None, mix(face, BLACK, 0.4 * (1 - step / depth))
            )
        draw.rectangle((0, 0, _TILE - 1, _TILE - 1), None, self.rule)

    def _gapped(self, tile: Image.Image, draw: ImageDraw.ImageDraw, face: Colour) -> None:
        near, far = round(self.gap), _TILE - 1 - int(self.gap)
        draw.rectangle((0, 0, _TILE, _TILE), self.backing)
        rim = self.chance.shade(face, 0.08, 0.4) if self.chance.maybe(0.25) else None
        draw.rounded_rectangle((near, near, far, far), self.radius, mix(face, BLACK, 0.3))
        shadow = self.chance.choice([0, 0, 0, 0, 3, 5])
        draw.rounded_rectangle((near, near, far, far - shadow), self.radius, face, rim, 2)

    def _glossy(self, tile: Image.Image, draw: ImageDraw.ImageDraw, face: Colour) -> None:
        chance = self.chance
        light, dark = mix(face, WHITE, chance.uniform(0.1, 0.7)), mix(face, BLACK, chance.uniform(0, 0.4))
        top, bottom = [(light, light), (light, face)][chance.maybe(0.5)], (chance.choice([face, dark]), dark)
        corners = Image.fromarray(np.array([top, (face, face), bottom], np.uint8))
        tile.paste(corners.resize(tile.size, Image.Resampling.BILINEAR))
        if chance.maybe(0.5):
            draw.rounded_rectangle((2, 2, _TILE - 3, _TILE - 3), 4, None, mix(light, WHITE, 0.3), 2)
        rim = chance.choice([self.rule, self.backing, mix(face, BLACK, 0.7)])
        draw.rounded_rectangle(
            (-4, -4, _TILE + 3, _TILE + 3), chance.randint(4, 12), None, rim, chance.randint(5, 7)
        )

    def _marks(self, glyphs: Glyphs, papers: dict[str, Colour]) -> dict[str, Image.Image]:
        chance, pitch = self.chance, self.pitch
        scheme = chance.choice(["usual", "usual", "one", "any"])
        one, fade = chance.choice([BLACK, WHITE, chance.colour()]), chance.choice([0, chance.uniform(0, 0.5)])
        rim = chance.choice([BLACK, WHITE]) if chance.maybe(0.12) and pitch > 17 else None
        as_shadow, marks = chance.maybe(0.6), {}
        for char, mask in glyphs.digits(chance, pitch).items():
            wish = one if scheme == "one" else None
            if scheme == "usual" and char not in "0?" and (char <= "3" or chance.maybe(0.6)):
                wish = mix(USUAL_INKS[int(char) - 1], chance.colour(), fade)
            marks[char] = tinted(mask, chance.ink(papers[char], wish))
            if rim:
                marks[char] = outlined(marks[char], rim, as_shadow)
        if chance.maybe(0.95):  # few games write their zeros
            del marks["0"]
        for char, icon in (("F", glyphs.flag(chance, papers["F"])), ("*", glyphs.mine(chance, papers["*"]))):
            scale = max(7, pitch * chance.uniform(0.4, 0.88)) / max(icon.size)
            size = [max(1, round(side * scale)) for side in icon.size]
            marks[char] = icon.resize(size, Image.Resampling.BOX)
        return marks

    def draw(self, canvas: Image.Image, cells: np.ndarray, left: int, top: int) -> None:
        """Draw `cells`, an array of symbols, with its corner at (left, top)."""
        pitch, chance = self.pitch, self.chance
        off_x, off_y = (pitch * (0.5 + chance.gauss(0, 0.035)) for _ in range(2))
        rows = cells.tolist()
        for r, row in enumerate(rows):
            for c, char in enumerate(row):
                x, y = left + c * pitch, top + r * pitch
                canvas.paste(self.tiles[char][(r + c) % 2], (x, y))
                if mark := self.marks.get(char):
                    at = (x + round(off_x - mark.width / 2), y + round(off_y - mark.height / 2))
                    canvas.paste(mark, at, mark)
        if self.edge:  # a line where hidden cells meet opened ones
            draw, width = ImageDraw.Draw(canvas), max(1, round(pitch * chance.uniform(0.04, 0.12)))
            edge = chance.choice([self.edge, self.opened])
            hidden = np.isin(cells, list("HF?"))
            for r, c in np.argwhere(hidden[:, 1:] != hidden[:, :-1]).tolist():
                x, y = left + (c + 1) * pitch - width * int(hidden[r, c + 1]), top + r * pitch
                draw.rectangle((x, y, x + width - 1, y + pitch - 1), edge)
            for r, c in np.argwhere(hidden[1:] != hidden[:-1]).tolist():
                x, y = left + c * pitch, top + (r + 1) * pitch - width * int(hidden[r + 1, c])
                draw.rectangle((x, y, x + pitch - 1, y + width - 1), edge)
