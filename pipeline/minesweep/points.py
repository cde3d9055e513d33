"""A point: one combination of a sweep's axes, and all that decides its results."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from minesweep.labels import board_label, click_label
from minesweep.players import Player, stored_player
from minesweep_engine.rules import Board, Convention, Deal

_DERIVED = ("board", "density", "click")  # follow from other columns, so they stay out of the identity


@dataclass(frozen=True)
class Point:
    """`columns` are the point's columns in every table, `point_id` aside: plain JSON values."""

    kind: str
    columns: Mapping[str, Any]
    player: Player | None = field(default=None, compare=False)  # travels to workers; is never stored

    @classmethod
    def dealt(cls, kind: str, deal: Deal, player: Player | None = None, **further: Any) -> Self:
        board = deal.board
        columns = {
            "sampling": "exhaustive" if deal.seed is None else "random",
            "board": board_label(board),
            "rows": board.rows,
            "cols": board.cols,
            "mines": board.mines,
            "density": board.mines / board.cells,
            "convention": str(deal.convention),
            "click": click_label(board, deal.click),
            "click_row": deal.click[0],
            "click_col": deal.click[1],
            "seed": deal.seed,
        }
        return cls(kind, {**columns, **(player.columns if player else {}), **further}, player)

    @cached_property
    def id(self) -> str:
        deciding = {name: value for name, value in self.columns.items() if name not in _DERIVED}
        return hashlib.sha256(json.dumps([self.kind, deciding], sort_keys=True).encode()).hexdigest()[:16]

    @property
    def row(self) -> dict[str, Any]:
        return {"point_id": self.id, **self.columns}

    @property
    def deal(self) -> Deal:
        at = self.columns
        board = Board(at["rows"], at["cols"], at["mines"])
        return Deal(board, Convention(at["convention"]), (at["click_row"], at["click_col"]), at["seed"])

    @property
    def exhaustive(self) -> bool:
        return bool(self.columns["sampling"] == "exhaustive")

    def at_hand(self) -> "Point | None":
        """This point, ready to compute; None if that takes a user's solver or another solver version."""
        if self.player or "solver" not in self.columns:
            return self
        player = stored_player(self.columns)
        return Point(self.kind, self.columns, player) if player else None

    def __str__(self) -> str:
        shown = ("unknown", "mines") if "board" not in self.columns else ("board", "convention", "click")
        settings = [f"{name}={self.columns[name]}" for name in (*shown, "solver") if name in self.columns]
        return f"{self.kind} {' '.join(settings)} (point {self.id})"

    def to_json(self) -> str:
        return json.dumps({"kind": self.kind, **self.columns})

    @classmethod
    def from_json(cls, text: str) -> Self:
        columns = json.loads(text)
        return cls(columns.pop("kind"), columns)
