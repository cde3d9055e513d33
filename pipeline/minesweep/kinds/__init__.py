"""The kinds of experiment. Each is one module; this is the only list of them."""

from minesweep.kinds.base import Kind
from minesweep.kinds.boards import Boards
from minesweep.kinds.fifty_fifty import FiftyFifty
from minesweep.kinds.first_click import FirstClick
from minesweep.kinds.games import Games
from minesweep.kinds.positions import Positions

_ALL: list[Kind] = [
    FirstClick(),
    FiftyFifty(),
    Games(),
    Boards(),
    Positions(),
]
KINDS = {kind.name: kind for kind in _ALL}
