"""The kinds of experiment. Each is one module; this is the only list of them."""

from minesweep.kinds.boards.kind import Boards
from minesweep.kinds.fifty_fifty.kind import FiftyFifty
from minesweep.kinds.first_click.kind import FirstClick
from minesweep.kinds.games.kind import Games
from minesweep.kinds.positions.kind import Positions
from minesweep.model.kind import Kind

_ALL: list[Kind] = [
    FirstClick(),
    FiftyFifty(),
    Games(),
    Boards(),
    Positions(),
]
KINDS = {kind.name: kind for kind in _ALL}
