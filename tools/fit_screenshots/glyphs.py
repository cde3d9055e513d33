"""What stands on a cell: digits, flags and mines, from fonts or drawn from strokes and polygons."""

import math
from itertools import pairwise
from pathlib import Path

from chance import BLACK, WHITE, Chance, Colour
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

# The starts of file names, in the Debian packages that __main__.py lists.
TEXT_FONTS = """
3270-Regular. B612-Bold. B612Mono-Regular. C-64-Regular. C059-Bold. C059-BdIta. Cabin-Bold. Cabin-Regular.
Cantarell-Bold. Cantarell-ExtraBold. Cantarell-Regular. Carlito-Bold. Carlito-Regular. Comfortaa-Bold.
ComicNeue-Bold. DejaVuSans. DejaVuSans-Bold. DejaVuSansMono. DejaVuSansMono-Bold. DejaVuSerif-Bold.
Dosis-Bold. Dosis-Medium. Go-Bold. Go-Mono-Bold. Inconsolata. JetBrainsMono-ExtraBold. JetBrainsMono-Regular.
Jura-Bold. Karla-Bold. Lato-Black. Lato-Light. Lato-Regular. LeagueSpartan-Black. LeagueSpartan-Medium.
LiberationMono-Bold. LiberationMono-Regular. LiberationSans-Bold. LiberationSans-BoldItalic.
LiberationSans-Regular. LiberationSerif-Bold. LiberationSerif-Regular. Manrope-ExtraBold. Manrope-Medium.
NimbusMonoPS-Bold. NimbusSans-Bold. NimbusSansNarrow-Bold. OpenSans-Bold. OpenSans-ExtraBold. OpenSans-Light.
OpenSans-Regular. Oxygen-Sans. Play-Bold. Play-Regular. Quicksand-Bold. Roboto-Black. Roboto-Bold.
Roboto-Light. Roboto-Regular. RobotoSlab-Bold. Sora-ExtraBold. Sora-Regular. TerminusTTF-4 URWBookman-Demi.
URWGothic-Book. URWGothic-Demi.
"""
ICONS = {
    "flag": {
        "fontawesome-webfont.": "\uf024\uf11d\uf11e",
        "Symbola": "⚑⚐🚩🏴F",
        "NotoColorEmoji.": "🚩🚩🏴⛳",
    },
    "mine": {
        "fontawesome-webfont.": "\uf1e2\uf069\uf013",
        "Symbola": "💣✹✱☀☠✿✖",
        "NotoColorEmoji.": "💣💣💥🌼💀",
    },
    "other": {
        "fontawesome-webfont.": "".join(map(chr, range(0xF040, 0xF05F))),
        "NotoColorEmoji.": "🙂🙂😎😵⏰🏆📁🔍",
    },
}

# Each digit's variants, as strokes through points "xy" of a 9x9 lattice. A * marks a corner that may be cut.
STROKES = {
    "0": ["40 80* 88* 08* 00* 40"],
    "1": ["40 48", "22 40 48", "12 40 48, 08 88", "13 40 48, 22 42, 08 88", "10 40 48, 08 88"],
    "2": ["02 00* 80* 83 06 08 88", "00 80* 84* 04* 08 88", "01 00* 80* 84* 25 07 08 88"],
    "3": ["00 80* 84* 34, 34 84* 88* 08", "01 00* 80* 84* 34, 34 84* 88* 08* 07", "00 80 43 83* 88* 08"],
    "4": ["00 04* 84, 80 88", "68 60 05 06 86", "20 04 84, 70 78", "10 05 85, 61 68", "30 14 04 84, 60 68"],
    "5": ["80 00 04 84* 88* 08", "80 00 03 83* 88* 08* 07"],
    "6": ["70 00* 08* 88* 84* 04", "81 80* 00* 08* 88* 84* 04", "60 30 03 08* 88* 84* 04"],
    "7": ["00 80 88", "00 80 82 46 48", "00 80 38", "02 00 80 82 35 38", "00 80 82 48"],
    "8": ["40 80* 84* 04* 08* 88* 84* 04* 00* 40"],
}


class Glyphs:
    """The fonts' digits and icons, rendered once, and sets of stroked digits."""

    def __init__(self, folder: Path, chance: Chance) -> None:
        self._files = sorted(folder.rglob("*.[ot]tf"))
        self.typefaces = [
            {char: _rendered(font, char).getchannel("A") for char in "012345678?"}
            for font in (self._font(name, 56) for name in TEXT_FONTS.split())
        ]
        self.stroked = [_stroked_digits(chance) | {"?": self.typefaces[1]["?"]} for _ in range(400)]
        self.icons = {
            kind: [
                _rendered(self._font(name, 109), char).reduce(2)  # the emoji font has only this size
                for name, chars in fonts.items()
                for char in chars
            ]
            for kind, fonts in ICONS.items()
        }
        self.texts = [self._text(chance) for _ in range(600)]

    def _font(self, name: str, size: int) -> ImageFont.FreeTypeFont:
        for file in self._files:
            if file.name.startswith(name):
                return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)
        raise SystemExit(f"No font's name starts with {name!r}. Install the packages that --help lists.")

    def _text(self, chance: Chance) -> Image.Image:
        letters = chance.choice(["etaoinshrdlucmfwypvbgTMSG    "] * 3 + ["0123456789:/ ", "0112H "])
        words = chance.choice("MG1280") + "".join(chance.choices(letters, k=chance.choice([2, 5, 12, 30])))
        return _rendered(self._font(chance.choice(TEXT_FONTS.split()), 24), words).getchannel("A")

    def digits(self, chance: Chance, pitch: int) -> dict[str, Image.Image]:
        """Choose a typeface, and return its masks at a size that suits cells of this pitch."""
        stroked = chance.maybe(0.3)
        masks = chance.choice(self.stroked if stroked else self.typefaces)
        height = max(7, round(pitch * chance.triangular(0.28, 0.88, 0.6)))
        stretch = 1 if chance.maybe(0.6) else chance.uniform(0.8, 1.45)
        stretch = min(stretch, 0.85 * pitch / height * masks["8"].height / masks["8"].width)
        thicken = not stroked and chance.maybe(0.15)
        blocky = chance.randint(8, 14) if chance.maybe(0.5 if stroked else 0.12) else 0
        sized = {}
        for char, mask in masks.items():
            aspect = stretch * mask.width / mask.height
            if thicken:
                mask = ImageChops.lighter(
                    mask.crop((0, 0, mask.width + 4, mask.height + 1)),
                    mask.crop((-4, -1, mask.width, mask.height)),
                )
            if blocky:
                coarse = mask.resize((max(1, round(blocky * aspect)), blocky), Image.Resampling.BOX)
                cut = coarse.getextrema()[1] * 0.4
                mask = coarse.point([0] * int(cut) + [255] * (256 - int(cut)))
            sized[char] = mask.resize((max(1, round(height * aspect)), height), Image.Resampling.BOX)
        return sized

    def icon(self, chance: Chance, kind: str, ink: Colour) -> Image.Image:
        icon = chance.choice(self.icons[kind])
        is_plain = icon.getextrema()[0][1] == 0
        return tinted(icon.getchannel("A"), ink) if is_plain else icon

    def flag(self, chance: Chance, paper: Colour) -> Image.Image:
        cloth = chance.ink(paper, (chance.randint(190, 255), 20, 10) if chance.maybe(0.55) else None)
        if chance.maybe(0.3):
            return self.icon(chance, "flag", cloth)
        pole = cloth if chance.maybe(0.4) else chance.ink(paper, chance.choice([BLACK, BLACK, WHITE, None]))
        image = Image.new("RGBA", (64, 64))
        draw = ImageDraw.Draw(image)
        x, tip, low = 24, 24 + chance.randint(22, 38), chance.randint(22, 38)
        draw.line([(x, 2), (x, 58)], pole, chance.randint(3, 8))
        if chance.maybe(0.6):
            half, high = chance.randint(7, 23), chance.randint(4, 12)
            draw.rectangle((x - half // 2, 60 - high - 4, x + half // 2, 60), pole)
            draw.rectangle((x - half, 60 - high, x + half, 60), pole)
        pennant = [(tip, low * chance.uniform(0.35, 0.7))]
        banner = [(tip, 4), (tip - chance.choice([0, 0, 10]), low / 2 + 2), (tip, low + 4)]
        waving = [(x + 14, 0), (x + 16, 6), (tip, 6), (tip, low + 6), (x + 14, low + 6), (x + 12, low)]
        outline = [(x - 3, 0), *chance.choice([pennant, pennant, pennant, banner, waving]), (x - 3, low)]
        if chance.maybe(0.1):
            draw.line(outline, cloth, 5)
        else:
            draw.polygon(outline, cloth, pole if chance.maybe(0.15) else None)
        if chance.maybe(0.25):
            image = image.rotate(chance.uniform(-20, 20))
        if chance.maybe(0.45):
            image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        return image.crop(image.getbbox())

    def mine(self, chance: Chance, paper: Colour) -> Image.Image:
        ink = chance.ink(paper, chance.choice([BLACK, BLACK, (50, 50, 50), WHITE, None, None]))
        if chance.maybe(0.25):
            return self.icon(chance, "mine", ink)
        image = Image.new("RGBA", (64, 64))
        draw = ImageDraw.Draw(image)
        radius, spikes, width = (
            chance.randint(17, 27),
            chance.choice([0, 4, 6, 8, 8, 8, 12]),
            chance.randint(3, 9),
        )
        diagonal = chance.uniform(0.8, 1)
        for spike in range(spikes):
            angle, reach = math.tau * spike / spikes, 31 * (diagonal if spike % 2 else 1)
            draw.line([(32, 32), (32 + reach * math.cos(angle), 32 + reach * math.sin(angle))], ink, width)
        draw.circle((32, 32), radius, ink)
        if chance.maybe(0.6):
            draw.circle(
                chance.choice([(25, 25), (25, 25), (32, 32)]), chance.randint(3, 7), chance.ink(ink, WHITE)
            )
        if chance.maybe(0.1):  # crossed out: a wrong flag, after a lost game
            draw.line([(2, 2), (62, 62), (32, 32), (2, 62), (62, 2)], (255, 0, 0), 7)
        return image.crop(image.getbbox())


def tinted(mask: Image.Image, ink: Colour) -> Image.Image:
    image = Image.new("RGBA", mask.size, ink)
    image.putalpha(mask)
    return image


def outlined(glyph: Image.Image, ink: Colour, as_shadow: bool) -> Image.Image:
    """Put a shadow or an outline, one pixel wide, under a glyph."""
    glyph = glyph.crop((-1, -1, glyph.width + 1, glyph.height + 1))
    mask = glyph.getchannel("A")
    mask = ImageChops.offset(mask, 1, 1) if as_shadow else mask.filter(ImageFilter.MaxFilter(3))
    return Image.alpha_composite(tinted(mask, ink), glyph)


def _rendered(font: ImageFont.FreeTypeFont, text: str) -> Image.Image:
    image = Image.new("RGBA", (round(font.getlength(text) + font.size), 2 * font.size))
    ImageDraw.Draw(image).text((font.size // 2, font.size // 4), text, BLACK, font, embedded_color=True)
    return image.crop(image.getbbox())


def _stroked_digits(chance: Chance) -> dict[str, Image.Image]:
    """Draw the digits of a pixel font or a segment display, with a rectangular brush."""
    tall = chance.randint(4, 11)
    wide = min(16, round(tall * chance.uniform(1, 1.7)))
    width, height, cut = chance.randint(30, 52) - wide, 50 - tall, chance.choice([0, 0.7, 1, 1.5, 2])
    masks = {}
    for char, variants in STROKES.items():
        mask = Image.new("L", (64, 64))
        draw = ImageDraw.Draw(mask)
        for stroke in chance.choice(variants).split(","):
            points = _cut_corners(stroke.split(), cut)
            for (x0, y0), (x1, y1) in pairwise(points):
                for step in range(25):
                    x, y = (x0 + (x1 - x0) * step / 24) * width / 8, (y0 + (y1 - y0) * step / 24) * height / 8
                    draw.rectangle((round(x), round(y), round(x) + wide - 1, round(y) + tall - 1), 255)
        masks[char] = mask.crop(mask.getbbox())
    return masks


def _cut_corners(stroke: list[str], cut: float) -> list[tuple[float, float]]:
    corners = [complex(int(point[0]), int(point[1])) for point in stroke]
    points = []
    for index, corner in enumerate(corners):
        if stroke[index].endswith("*"):
            ways = (corners[index - 1] - corner, corners[index + 1] - corner)
            points += [corner + way * min(1, cut / abs(way)) for way in ways]
        else:
            points.append(corner)
    return [(point.real, point.imag) for point in points]
