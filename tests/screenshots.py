"""Draw screenshots of boards, in skins and a font (Pillow's own) that the reader was not trained on."""

import io

from PIL import Image, ImageDraw, ImageFont

INKS = ["#0000ff", "#008000", "#ff0000", "#000080", "#800000", "#008080", "#000000", "#606060"]
PAGES = {"bevelled": "#c0c0c0", "dark": "#15181e", "lawn": "#4a6b35"}


def draw_board(rows, skin="bevelled", pitch=24):
    """Draw rows of 0 to 8, H, F and * (a shown mine), with no margin."""
    picture = Image.new("RGB", (len(rows[0]) * pitch, len(rows) * pitch))
    tiles = {(char, odd): _tile(char, skin, odd, pitch) for char in set("".join(rows)) for odd in (0, 1)}
    for r, row in enumerate(rows):
        for c, char in enumerate(row):
            picture.paste(tiles[char, (r + c) % 2], (c * pitch, r * pitch))
    return picture


def draw_window(rows, skin="bevelled", pitch=24):
    """Draw a board under a bar of text. Its corner is one pitch from the left, and three from the top."""
    board = draw_board(rows, skin, pitch)
    window = Image.new("RGB", (board.width + 2 * pitch, board.height + 4 * pitch), PAGES[skin])
    draw, font = ImageDraw.Draw(window), ImageFont.load_default(pitch * 0.7)
    draw.rectangle((0, 0, window.width, 2 * pitch), "#28406a")
    draw.text((pitch, pitch), "Mines   Time 1:23", "white", font, anchor="lm")
    window.paste(board, (pitch, 3 * pitch))
    return window


def draw_desktop(size, *windows):
    """Draw lines of text on a gradient, and over them each (window, corner)."""
    desktop = Image.linear_gradient("L").point(lambda value: 255 - value // 3).resize(size).convert("RGB")
    draw, font = ImageDraw.Draw(desktop), ImageFont.load_default(15)
    for line, y in enumerate(range(10, size[1] // 2, 22)):
        draw.text(
            (10, y), f"{line * 37} notes on how to play, and what to try next"[line % 7 :], "black", font
        )
    for window, corner in windows:
        desktop.paste(window, corner)
    return desktop


def saved(picture, format="PNG", **options):
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def _tile(char, skin, odd, pitch):
    tile, closed = Image.new("RGB", (96, 96), PAGES[skin]), char in "HF"
    draw = ImageDraw.Draw(tile)
    if skin == "dark":
        draw.rounded_rectangle((4, 4, 91, 91), 14, "#5b6b8c" if closed else "#272c36")
    elif skin == "lawn":
        draw.rectangle((0, 0, 96, 96), [["#e2c9a0", "#d5bb92"], ["#8fcb5a", "#84c050"]][closed][odd])
    elif closed:
        draw.polygon([(0, 0), (95, 0), (0, 95)], "white")
        draw.polygon([(95, 95), (95, 0), (0, 95)], "#808080")
        draw.rectangle((11, 11, 84, 84), PAGES[skin])
    else:
        draw.rectangle((0, 0, 120, 120), None, "#808080", 5)
    plain = "#e8ecf4" if skin == "dark" else "black"
    if char == "F":
        draw.polygon([(38, 16), (76, 34), (38, 52)], "#e8281e")
        draw.line([(36, 16), (36, 76), (22, 76), (58, 76)], plain, 7)
    elif char == "*":
        draw.circle((48, 48), 24, plain)
        draw.line([(14, 48), (82, 48), (48, 48), (48, 14), (48, 82)], plain, 7)
    elif char in "12345678":
        ink = plain if skin == "dark" else INKS[int(char) - 1]
        draw.text((49, 49), char, ink, ImageFont.load_default(72), anchor="mm", stroke_width=2)
    return tile.resize((pitch, pitch), Image.Resampling.BOX)
