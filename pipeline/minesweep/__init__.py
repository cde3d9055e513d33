"""Minesweeper experiments that anyone can check."""

from importlib import import_module
from typing import Any

from minesweep.base.errors import InputError, MinesweepError

__version__ = "0.4.0"

# Each name's module is imported on first use, so that `import minesweep` and `--help` stay quick.
_EXPORTS = {
    "Analysis": "minesweep.analysis.result",
    "Proof": "minesweep.analysis.proof",
    "analyze": "minesweep.analysis.analyzer",
    "arrays": "minesweep.scoring.inputs",
    "deal": "minesweep.play.game",
    "evaluate": "minesweep.runs.evaluation",
    "figure": "minesweep.dataset.figures",
    "Game": "minesweep.play.game",
    "load": "minesweep.dataset.loading",
    "prompt": "minesweep.scoring.inputs",
    "review": "minesweep.analysis.review",
    "reward": "minesweep.scoring.rewards",
    "Run": "minesweep.runs.runner",
    "run": "minesweep.runs.runner",
    "score": "minesweep.scoring.grading",
}

__all__ = ["InputError", "MinesweepError", *_EXPORTS]


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
