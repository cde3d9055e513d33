"""A point: one combination of a sweep's axes, and all that decides its results."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from minesweep.boards.names import board_label, click_label
from minesweep.players.own.code import Code
from minesweep.players.player import Own, Player, is_built_in, stored_player
from minesweep_engine.game.rules import Board, Convention, Deal, Logic
from minesweep_engine.solvers.registry import BUILT_IN

GAMES_ID = "games_id"  # a column of a review: the id of the point whose games it reviews

# These follow from other columns, so they are left out of a point's id.
_DERIVED = ("board", "density", "click", GAMES_ID)
_NAMING = ("board", "convention", "click", "solver", "measure", "against")
_UNSAID = ("sampling", *_DERIVED)


@dataclass(frozen=True)
class Point:
    """A kind of experiment and its settings, as the `columns` that identify the point in every table.

    The columns' values are plain JSON.
    """

    kind: str
    columns: Mapping[str, Any]
    player: Player | None = field(default=None, compare=False)  # travels to workers; is never stored
    stored_id: str | None = (
        None  # set when a column hides a secret, so that the id cannot be computed from the columns
    )
    measure: Code | None = field(default=None, compare=False)  # travels as `player` does
    # If a parameter came from `${oc.env:...}`, the columns hold a placeholder for it. The next two fields
    # hold the real values, and are never stored.
    true_params: str | None = field(default=None, compare=False, repr=False)
    secrets: Mapping[str, str] = field(
        default_factory=dict, compare=False, repr=False
    )  # maps each secret to its placeholder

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
        if self.stored_id:
            return self.stored_id
        deciding = {name: value for name, value in self.columns.items() if name not in _DERIVED}
        if self.true_params:
            deciding["solver_params" if "solver" in deciding else "measure_params"] = self.true_params
        return hashlib.sha256(json.dumps([self.kind, deciding], sort_keys=True).encode()).hexdigest()[:16]

    @property
    def row(self) -> dict[str, Any]:
        """Return the point's id and columns, as they appear in a table.

        For a review, `point_id` is the id of the reviewed games, so that the two tables can be joined.
        """
        if GAMES_ID in self.columns:
            return {"point_id": self.columns[GAMES_ID], "review_id": self.id, **self.columns}
        return {"point_id": self.id, **self.columns}

    @property
    def ready_player(self) -> Player:
        if self.player is None:
            raise ValueError(f"{self} was read from storage: take `runnable()` before computing it")
        return self.player

    @property
    def deal(self) -> Deal:
        at = self.columns
        board = Board(at["rows"], at["cols"], at["mines"])
        return Deal(board, Convention(at["convention"]), (at["click_row"], at["click_col"]), at["seed"])

    @property
    def is_dealt(self) -> bool:
        return "convention" in self.columns

    @property
    def exhaustive(self) -> bool:
        return bool(self.columns["sampling"] == "exhaustive")

    @property
    def has_own_solver(self) -> bool:
        return "solver" in self.columns and not is_built_in(self.columns)

    @property
    def has_own_code(self) -> bool:
        """Tell whether computing the point runs a user's solver or measure."""
        return self.has_own_solver or "measure" in self.columns

    @property
    def own_code(self) -> Code | None:
        """Return the user's solver or measure, or None if the point has neither or was read from storage."""
        return self.player.solver if isinstance(self.player, Own) else self.measure

    @property
    def params(self) -> str:
        """Return the parameters of the point's solver or measure, as JSON."""
        return str(self.columns.get("solver_params") or self.columns.get("measure_params", "{}"))

    @property
    def order(self) -> tuple[Any, ...]:
        """Return a sort key that orders points by kind, board, first click, seed, and solver or measure."""
        at = self.columns
        if not self.is_dealt:
            return (self.kind, *at.values())
        place = _rank(at["click"], ("corner", "edge", "centre")), at["click_row"], at["click_col"]
        size = at["rows"] * at["cols"], at["rows"], at["mines"]
        deal = size, _rank(at["convention"], Convention), place, -1 if at["seed"] is None else at["seed"]
        if "solver" not in at:
            measure = at.get("measure"), at.get("measure_version"), naturally(self.params)
            return self.kind, deal, measure, self.id
        solver = _rank(at["solver"], BUILT_IN), at["solver"], at["solver_version"], _rank(at["logic"], Logic)
        return self.kind, deal, solver, naturally(self.params), self.id

    def runnable(self) -> "Point | None":
        """Return this point with its solver loaded, or None if its solver or measure is not available."""
        if "measure" in self.columns:
            return self if self.measure else None
        if self.player or "solver" not in self.columns:
            return self
        player = stored_player(self.columns)
        return Point(self.kind, self.columns, player) if player else None

    def __str__(self) -> str:
        shown = _NAMING if self.is_dealt else [name for name in self.columns if name not in _UNSAID]
        settings = [f"{name}={self.columns[name]}" for name in shown if name in self.columns]
        return f"{self.kind} {' '.join(settings)} (point {self.id})"

    def to_json(self) -> str:
        withheld = {"point_id": self.id} if self.stored_id or self.true_params else {}
        return json.dumps({"kind": self.kind, **self.columns, **withheld})

    @classmethod
    def from_json(cls, text: str) -> Self:
        columns = json.loads(text)
        return cls(columns.pop("kind"), columns, stored_id=columns.pop("point_id", None))


def _rank(name: str, names: Iterable[str]) -> int:
    known = list(names)
    return known.index(name) if name in known else len(known)


def naturally(text: str) -> list[str | float]:
    """Make a sort key that orders the numbers within a text by value, so that 400 comes before 2000."""
    pieces = re.split(r"(\d+(?:\.\d+)?)", text)
    return [float(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
