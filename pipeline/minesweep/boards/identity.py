"""A layout's id, and the dataset split (train, validation or test) that follows from the id.

The split depends on the mines alone. So one board cannot reach two splits, whichever points, seeds
or runs happen to deal it.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

SPLITS = ("train", "validation", "test")


def layout_id(layout: NDArray[np.bool_]) -> str:
    images = (side[::down, ::across] for side in (layout, layout.T) for down in (1, -1) for across in (1, -1))
    (rows, cols), cells = min((image.shape, image.tobytes()) for image in images)
    return hashlib.sha256(bytes([rows, cols]) + cells).hexdigest()[:16]


def split_of(layout_id: str) -> str:
    """Assign a layout to a split. Eight layouts in ten are for training."""
    return {8: "validation", 9: "test"}.get(int(layout_id, 16) % 10, "train")
