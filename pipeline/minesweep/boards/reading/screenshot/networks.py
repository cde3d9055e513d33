"""The two convolutional networks that read a screenshot, run with NumPy.

The finder looks at a whole picture, scaled so that a cell is 8 to 13 pixels wide. The classifier looks at one
cell. `tools/fit_screenshots` trains both on drawn pictures, with the layers and inputs that are defined here.
"""

from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Pixels = NDArray[np.uint8]

WEIGHTS = Path(__file__).with_name("weights.npz")
FINDER_PITCHES = (8.0, 13.0)  # a pitch is the distance from one cell to the next, in pixels
FINDER_STRIDE = 4
PATCH_PITCH, PATCH_SIDE = 20, 24  # the classifier sees a cell with a rim of its neighbours
SYMBOLS = "012345678HF*X"  # the classifier's outputs; * is a shown mine, and X is anything but a cell

_BAND = 100_000


class Layer(NamedTuple):
    channels: int
    size: int = 3
    stride: int = 1
    dilation: int = 1

    @property
    def span(self) -> int:
        return self.dilation * (self.size - 1) + 1

    @property
    def padding(self) -> int:
        return (self.span - self.stride) // 2


# Every layer but the last has a ReLU, and adds its result to its input if the two have the same shape.
LAYERS = {
    # Outputs: the logits of "on a board" and "opened", then the cosine and sine of the place within a cell,
    # across and down.
    "finder": (
        Layer(16, 4, 2),
        Layer(32, 4, 2),
        *(Layer(32, dilation=dilation) for dilation in (1, 2, 4, 1, 3, 1)),
        Layer(6, 1),
    ),
    "classifier": (
        Layer(24, 4, 2),
        Layer(24),
        Layer(48, 4, 2),
        Layer(48),
        Layer(64, 4, 2),
        Layer(96, 3, 3),
        Layer(len(SYMBOLS), 1),
    ),
}
# Repeating the edge makes a plain area look the same in a small training picture as in a large one.
PADDING: dict[str, Literal["edge", "constant"]] = {"finder": "edge", "classifier": "constant"}


def finder_input(pictures: Pixels) -> Floats:
    """Build the finder's input: each pixel's colour, and its vertical and horizontal brightness gradient.

    The gradients are compressed by a square root, so that faint lines count.
    """
    colours = pictures.astype(np.float32) / 255 - 0.5
    grey = colours @ np.array([0.3, 0.5, 0.2], np.float32)
    slopes = np.stack([np.diff(grey, axis=axis, prepend=grey.take([0], axis)) for axis in (1, 2)], -1)
    return np.concatenate([colours, 2 * slopes / np.sqrt(np.abs(slopes) + 0.004)], -1)


def classifier_input(patches: Pixels) -> Floats:
    """Build the classifier's input: each pixel's colour, raw and standardised by its patch's centre."""
    colours = patches.astype(np.float32) / 255 - 0.5
    mean = colours[:, 5:-5, 5:-5].mean((1, 2), keepdims=True)
    spread = (colours[:, 5:-5, 5:-5] - mean).std((1, 2, 3), keepdims=True)
    return np.concatenate([colours, np.tanh((colours - mean) / (2 * spread + 0.06))], -1)


def run_network(name: str, x: Floats) -> Floats:
    """Apply a network to a batch, whose axes are picture, row, column and channel."""
    weights, layers = _weights(), LAYERS[name]
    for index, layer in enumerate(layers):
        rim = (layer.padding, layer.padding)
        y = _convolve(
            np.pad(x, ((0, 0), rim, rim, (0, 0)), PADDING[name]), weights[f"{name}.{index}.kernel"], layer
        )
        y += weights[f"{name}.{index}.bias"]
        if index < len(layers) - 1:
            np.maximum(y, 0, out=y)
        x = x + y if x.shape == y.shape else y
    return x


def _convolve(x: Floats, kernel: Floats, layer: Layer) -> Floats:
    step, gap = layer.stride, layer.dilation
    windows = sliding_window_view(x, (layer.span, layer.span), (1, 2))
    windows = windows[:, ::step, ::step, :, ::gap, ::gap].transpose(0, 1, 2, 4, 5, 3)
    # Unfolding the windows copies them, so it is done in bands that fit in the processor's cache.
    bands = np.array_split(windows, min(windows.shape[1], 1 + windows.size // _BAND), 1)
    return np.concatenate([np.tensordot(band, kernel, 3) for band in bands], 1)


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
