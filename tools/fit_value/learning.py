"""The network's gradient from lessons, and the optimizer that follows it."""

import numba
import numpy as np
from lessons import Lessons

from minesweep_engine.solvers.portraits import PORTRAIT
from minesweep_engine.solvers.value import (
    GLANCE_LAYER,
    HALF_SUM,
    MAXIMA,
    POOLED_FEATURES,
    SUM_LIMIT,
    SUMS,
    WIDTH,
)

Layers = list[np.ndarray]


def untrained() -> Layers:
    rng = np.random.default_rng(0)
    sizes = (PORTRAIT, PORTRAIT, PORTRAIT, POOLED_FEATURES, WIDTH)
    layers = [rng.normal(size=(inputs + 1, WIDTH)) / inputs**0.5 for inputs in sizes]
    output = np.zeros((WIDTH + 1, 1))
    output[-1] = np.log(0.5)
    return [layer.astype(np.float32) for layer in (*layers, output)]


def gradients(layers: Layers, lessons: Lessons) -> Layers:
    """The direction that lessens the errors. The output is a logarithm, so the loss is Poisson's deviance."""
    (kept,) = np.nonzero(lessons.errors[: lessons.size])
    signals = [lessons.features.reshape(-1, POOLED_FEATURES)[kept]]
    for layer in layers[-3:-1]:
        signals.append(np.maximum(signals[-1] @ layer[:-1] + layer[-1], 0))
    slope, found = lessons.errors[kept, None].astype(np.float32), []
    for layer, signal in zip(layers[:-4:-1], signals[::-1], strict=True):
        found.insert(0, np.vstack([signal.T @ slope, slope.sum(axis=0)]))
        slope = slope @ layer[:-1].T * (signal > 0)
    slope[:, SUMS:MAXIMA] *= (SUM_LIMIT - signals[0][:, SUMS:MAXIMA]) ** 2 / (SUM_LIMIT * HALF_SUM)
    spans = lessons.first_cell[kept], lessons.first_cell[kept + 1]
    portraits, cells = lessons.portraits.reshape(-1, PORTRAIT), lessons.cells.reshape(-1, WIDTH)
    pooled = _cell_gradients(*spans, lessons.is_safe, portraits, cells, signals[0], slope)
    return [*pooled, _glance_gradient(layers[GLANCE_LAYER], lessons), *found]


def _glance_gradient(layer: np.ndarray, lessons: Lessons) -> np.ndarray:
    portraits = lessons.guess_portraits.reshape(-1, PORTRAIT)[: lessons.guesses]
    sides = np.repeat([1, -1], WIDTH // 2)
    slope = lessons.guess_errors[: lessons.guesses, None] * sides * (portraits @ layer[:-1] + layer[-1] > 0)
    return np.vstack([portraits.T @ slope, slope.sum(axis=0)])


@numba.njit
def _cell_gradients(starts, stops, is_safe, portraits, cells, features, slopes):
    room = (stops - starts).sum()
    inputs, outputs = np.empty((2, room, PORTRAIT + 1), np.float32), np.empty((2, room, WIDTH), np.float32)
    sizes = np.zeros(2, np.int64)
    for lesson in range(len(starts)):
        for cell in range(starts[lesson], stops[lesson]):
            kind = is_safe[cell]
            row, slope, signals = inputs[kind, sizes[kind]], outputs[kind, sizes[kind]], cells[cell]
            by_sum, by_maximum = (
                slopes[lesson, SUMS + WIDTH * kind :],
                slopes[lesson, MAXIMA + WIDTH * kind :],
            )
            maxima = features[lesson, MAXIMA + WIDTH * kind :]
            for place in range(PORTRAIT):
                row[place] = portraits[cell, place]
            row[PORTRAIT] = 1
            for unit in range(WIDTH):
                is_maximum, is_active = (
                    np.float32(signals[unit] == maxima[unit]),
                    np.float32(signals[unit] > 0),
                )
                slope[unit] = (by_sum[unit] + by_maximum[unit] * is_maximum) * is_active
            sizes[kind] += 1
    return [inputs[kind, : sizes[kind]].T @ outputs[kind, : sizes[kind]] for kind in range(2)]


class Soap:
    """Adam in the eigenbasis of a layer's gradients (Vyas and others, 2024), which copes with inputs that
    are all but equal. It changes the layer in place."""

    def __init__(self, layer: np.ndarray) -> None:
        self.layer, self.steps = layer, 0
        self.mean, self.square = np.zeros((2, *layer.shape))
        self.moments = [np.zeros((size, size)) for size in layer.shape]
        self.bases = [np.eye(size) for size in layer.shape]

    def step(self, gradient: np.ndarray, rate: float, decay: float) -> None:
        self.steps += 1
        gradient, fresh = gradient.astype(float), max(0.005, 1 / self.steps)
        for moment, side in zip(self.moments, (gradient, gradient.T), strict=True):
            moment += fresh * (side @ side.T - moment)
        if self.steps % 50 == 0:
            left, right = bases = [np.linalg.eigh(moment)[1] for moment in self.moments]
            self.square = (left.T @ self.bases[0]) ** 2 @ self.square @ (self.bases[1].T @ right) ** 2
            self.bases = bases
        left, right = self.bases
        self.mean += 0.1 * (gradient - self.mean)
        self.square += fresh * ((left.T @ gradient @ right) ** 2 - self.square)
        spread = np.sqrt(self.square + 1e-6 * self.square.mean() + 1e-20)
        self.layer += rate * (left @ (left.T @ self.mean @ right / spread) @ right.T - decay * self.layer)
