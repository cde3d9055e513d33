"""How do openings and islands change with density?

    minesweep run experiment=measure measure=shapes:shapes board=30x16 density='range(0.02,0.42,0.02)'

An opening is a patch of zeros, which one click opens with the numbers around it. An island is a patch of
numbers that no opening reaches, so that each of its cells takes a click of its own.
"""

import numpy as np
from scipy import ndimage

AROUND = np.ones((3, 3), bool)


def shapes(game):
    zeros = ~ndimage.binary_dilation(game.layout, AROUND)
    patches, openings = ndimage.label(zeros, AROUND)
    inland = ~game.layout & ~ndimage.binary_dilation(zeros, AROUND)
    values = {"openings": openings, "islands": ndimage.label(inland, AROUND)[1], "three_bv": game.three_bv}
    if openings:  # a board without one is left out of this mean
        values["most_zeros"] = np.bincount(patches[zeros]).max()
    return values
