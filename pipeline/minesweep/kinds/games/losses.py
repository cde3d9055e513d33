"""Why games are lost: how much of the board was open, and the odds of the fatal guess."""

import numpy as np
import pyarrow as pa

from minesweep.model.point import Point
from minesweep.model.table import FLOAT, INT, PLAYED, TEXT, Column, Row, Table
from minesweep.model.tally import Totals

STAGES = 10
ODDS = ("under 10%", "10% to 20%", "20% to 30%", "30% to 50%", "50%", "over 50%")
CAUSES = (*ODDS, "first click", "error")
_ROUNDING = 1e-9
_ODDS_EDGES = [*(edge - _ROUNDING for edge in (0.1, 0.2, 0.3, 0.5)), 0.5 + _ROUNDING]

LOSSES = Table(
    "losses",
    "When and how games are lost: one row per point of `games`, tenth of the board, and cause that occurs.",
    (
        *PLAYED,
        Column("stage", INT, "Tenths of the safe cells that were open, rounded down: 0 to 9."),
        Column("cause", TEXT, f"The fatal guess's risk ({', '.join(ODDS)}), `first click` or `error`."),
        Column("losses", INT, "Games lost there."),
        Column("loss_rate", FLOAT, "`losses` as a share of all the point's games."),
    ),
    keys=("point_id", "stage", "cause"),
)


def tally_losses(point: Point, rows: pa.Table) -> list[int] | None:
    """Count the lost games by cause, then stage. Return None for rows stored without `opened`."""
    if rows["opened"].null_count:
        return None
    lost = ~rows["won"].to_numpy()
    opened, risk = rows["opened"].to_numpy()[lost], rows["last_risk"].to_numpy()[lost]
    cause = np.where(opened == 0, CAUSES.index("first click"), np.searchsorted(_ODDS_EDGES, risk))
    cause[rows["error"].is_valid().to_numpy()[lost]] = CAUSES.index("error")
    board = point.deal.board
    stage = np.minimum(STAGES * opened // max(board.cells - board.mines, 1), STAGES - 1)
    return list(np.bincount(cause * STAGES + stage).tolist())


def loss_rows(totals: Totals) -> list[Row]:
    counts = totals.tally.get("losses") or ()
    places = sorted((at % STAGES, at // STAGES, count) for at, count in enumerate(counts) if count)
    return [
        {"stage": stage, "cause": CAUSES[cause], "losses": count, "loss_rate": count / totals.trials}
        for stage, cause, count in places
    ]
