"""Fitting the value network to lessons, by Adam.

Two losses are added. One is the squared error of the rivals' scores about their mean, which is what
decides a choice. The other is the cross-entropy of the value itself, which keeps it a chance of winning
so that it can judge the next round's games.
"""

from collections.abc import Iterator

import numpy as np
from selfplay import RIVALS, SCALE, Lessons

from minesweep_engine.runtime.vector import WIDTH
from minesweep_engine.solvers.features import FEATURES

Layers = list[np.ndarray]

_GUESSES_PER_BATCH = 32
_BATCHES_PER_STEP = 6  # from different boards and games
_RATE, _DECAY = 5e-3, 0.01
_LEVEL_WEIGHT = 0.03  # on held-out guesses, more than this made the differences worse


def untrained() -> Layers:
    rng = np.random.default_rng(0)
    hidden = [rng.normal(size=(inputs + 1, WIDTH)) / inputs**0.5 for inputs in (FEATURES, WIDTH)]
    return [*hidden, np.zeros((WIDTH + 1, 1))]


def batches(lessons: Lessons) -> Iterator[Lessons]:
    guesses, visited = len(lessons.estimates), len(lessons.returns)
    rows = np.concatenate([[0], lessons.outcome_counts.sum(axis=1).cumsum()])
    for start in range(0, guesses, _GUESSES_PER_BATCH):
        stop = min(start + _GUESSES_PER_BATCH, guesses)
        spans = (
            slice(rows[start], rows[stop]),
            slice(start, stop),
            slice(start * visited // guesses, stop * visited // guesses),
        )
        yield Lessons(*(column[spans[place // 2]] for place, column in enumerate(lessons)))


def _joined(parts: list[Lessons]) -> Lessons:
    return Lessons(*map(np.concatenate, zip(*parts, strict=True)))


def _forward(layers: Layers, inputs: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    signals = [inputs]
    for layer in layers[:-1]:
        signals.append(np.maximum(signals[-1] @ layer[:-1] + layer[-1], 0))
    return signals, 1 / (1 + np.exp(-(signals[-1] @ layers[-1][:-1] + layers[-1][-1])[:, 0]))


def _score_errors(batch: Lessons, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each rival's error about the mean of its guess, and the rival of each outcome."""
    owner = np.repeat(np.arange(batch.estimates.size), batch.outcome_counts.ravel())
    scores = np.bincount(owner, batch.chances * values, batch.estimates.size).reshape(-1, RIVALS)
    errors, present = scores - batch.estimates, batch.outcome_counts > 0
    return (errors - errors.mean(axis=1, where=present, keepdims=True)) * present, owner


def _gradients(layers: Layers, batch: Lessons, centre: np.ndarray) -> Layers:
    inputs = np.concatenate([batch.outcomes, batch.visited]) * np.float32(1 / SCALE) - centre
    signals, values = _forward(layers, inputs)
    of_outcomes, of_visited = np.split(values, [len(batch.outcomes)])
    errors, owner = _score_errors(batch, of_outcomes)
    by_choice = errors.ravel()[owner] * batch.chances * of_outcomes * (1 - of_outcomes)
    slope = np.concatenate([by_choice, _LEVEL_WEIGHT * (of_visited - batch.returns)], dtype=np.float32)[
        :, None
    ]
    gradients = []
    for layer, signal in zip(layers[::-1], signals[::-1], strict=True):
        gradients.insert(0, np.vstack([signal.T @ slope, slope.sum(axis=0)]))
        if signal is not inputs:
            slope = np.dot(slope, layer[:-1].T) * (signal > 0)
    return gradients


def fit(layers: Layers, pool: list[Lessons], epochs: int) -> Layers:
    rng, steps = np.random.default_rng(len(pool)), epochs * len(pool) // _BATCHES_PER_STEP
    centre = _joined(pool[:: len(pool) // 200 + 1]).visited.mean(axis=0, dtype=np.float32) / SCALE
    layers = [layer.astype(np.float32) for layer in layers]
    layers[0][-1] += centre @ layers[0][:-1]
    means, squares = [0 * layer for layer in layers], [0 * layer for layer in layers]
    order = np.concatenate([rng.permutation(len(pool)) for _ in range(epochs)])
    for step in range(1, steps + 1):
        batch = _joined(
            [pool[index] for index in order[(step - 1) * _BATCHES_PER_STEP : step * _BATCHES_PER_STEP]]
        )
        size = _RATE * min(step / 200, 1) * (1 - step / (steps + 1))
        gradients = _gradients(layers, batch, centre)
        for layer, gradient, mean, square in zip(layers, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += max(0.002, 1 / step) * (gradient**2 - square)
            layer -= size * (mean / (np.sqrt(square) + 1e-8) + _DECAY * layer)
    layers[0][-1] -= centre @ layers[0][:-1]
    return [layer.astype(float) for layer in layers]
