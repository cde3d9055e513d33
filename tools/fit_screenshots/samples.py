"""Draw whole boards in random skins, as a folder that `benchmarks/screenshots.py` can measure.

python tools/fit_screenshots/samples.py FOLDER --seed N [--count N] [--fonts FOLDER]
"""

import argparse
import json
from pathlib import Path

import numpy as np
from chance import WHITE, Chance
from glyphs import Glyphs
from PIL import Image
from scenes import clutter, degrade, frame, play
from scipy import ndimage
from skins import Skin


def draw_sample(chance: Chance, glyphs: Glyphs) -> tuple[Image.Image, list[str]]:
    (rows, cols), pitch = chance.choice([(9, 9), (8, 10), (12, 12)]), chance.choice([16, 20, 24, 32])
    rng = np.random.default_rng(chance.getrandbits(32))
    mined = rng.random((rows, cols)) < chance.uniform(0.1, 0.22)
    progress = ndimage.gaussian_filter(rng.random((rows, cols)), 2)
    counts, opened = play(mined, progress > np.quantile(progress, chance.uniform(0.1, 0.95)))
    cells = np.where(opened, counts.astype("U1"), "H")
    met = mined & ndimage.binary_dilation(opened, np.ones((3, 3)))
    cells[met & (rng.random((rows, cols)) < chance.choice([0, 0.6, 1]))] = "F"

    skin = Skin(chance, glyphs, pitch)
    page = chance.choice([skin.backing, WHITE, chance.colour()])
    canvas = Image.new("RGB", ((cols + 5) * pitch, (rows + 6) * pitch), page)
    left, top = 5 * pitch // 2, 4 * pitch
    clutter(canvas, chance, glyphs, page, pitch, chance.choice([0, 2]))
    frame(canvas, chance, glyphs, skin, (left, top, left + cols * pitch, top + rows * pitch), page)
    skin.draw(canvas, cells, left, top)
    return degrade(canvas, chance, pitch), ["".join(row) for row in cells]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--fonts", type=Path, default=Path("/usr/share/fonts"))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    chance = Chance(options.seed)
    glyphs, expected = Glyphs(options.fonts, chance), {}
    for index in range(options.count):
        picture, rows = draw_sample(chance, glyphs)
        picture.save(options.folder / (name := f"{index:03}.png"))
        expected[name] = {"board": rows}
    (options.folder / "expected.json").write_text(json.dumps(expected))
