"""Make the weights of the screenshot reader from nothing, by training on drawn pictures.

    python tools/fit_screenshots [--fonts FOLDER] [--steps N] [--to FILE]

It takes about 20 minutes on one core, and the defaults write the shipped file again. On another processor,
or with other versions of PyTorch (2.13), Pillow (13.0) or the fonts (Debian 12), the weights differ as they
would with another seed. Besides minesweep it needs PyTorch, and these Debian packages of openly licensed
fonts:

    fonts-3270 fonts-b612 fonts-cabin fonts-cantarell fonts-comfortaa fonts-comic-neue fonts-crosextra-carlito
    fonts-dejavu-core fonts-dosis fonts-font-awesome fonts-go fonts-inconsolata fonts-jetbrains-mono
    fonts-jura fonts-karla fonts-lato fonts-league-spartan fonts-liberation2 fonts-manrope
    fonts-noto-color-emoji fonts-open-sans fonts-oxygen fonts-play fonts-quicksand fonts-roboto-slab
    fonts-roboto-unhinted fonts-sixtyfour fonts-sora fonts-symbola fonts-terminus fonts-urw-base35
"""

import argparse
import time
from pathlib import Path

import numpy as np
from training import STEPS, train

from minesweep.boards.reading.screenshot.networks import WEIGHTS

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--fonts", type=Path, default=Path("/usr/share/fonts"))
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--to", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    for progress, weights in train(options.fonts, options.steps):
        np.savez_compressed(options.to, **weights)
        print(f"{progress} ({time.process_time():.0f} s)", flush=True)
