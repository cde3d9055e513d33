"""The registry of the kinds of experiment, and of the other topics, whose tables combine their results.

To add one, write its module and list it in `TOPICS`.
"""

from minesweep.base.errors import InputError
from minesweep.kinds.boards.kind import Boards
from minesweep.kinds.crossings.topic import Crossings
from minesweep.kinds.fifty_fifty.kind import FiftyFifty
from minesweep.kinds.first_click.kind import FirstClick
from minesweep.kinds.games.comparisons import Comparisons
from minesweep.kinds.games.kind import Games
from minesweep.kinds.games.leaderboard import Leaderboard
from minesweep.kinds.measure.kind import Measurement
from minesweep.kinds.no_guess.kind import NoGuess
from minesweep.kinds.optimal.kind import Optimal
from minesweep.kinds.optimal.shortfall import Shortfall
from minesweep.kinds.pattern.kind import Patterns
from minesweep.kinds.positions.kind import Positions
from minesweep.kinds.reproduction.topic import Reproduction
from minesweep.kinds.review.kind import Review
from minesweep.model.kind import Kind
from minesweep.model.topic import Topic

# In the order of the report.
TOPICS: list[Topic] = [
    Crossings(),
    Leaderboard(),
    Games(),
    Comparisons(),
    Review(),
    Measurement(),
    Optimal(),
    Shortfall(),
    FirstClick(),
    FiftyFifty(),
    Patterns(),
    Boards(),
    NoGuess(),
    Positions(),
    Reproduction(),
]
KINDS = {topic.name: topic for topic in TOPICS if isinstance(topic, Kind)}
SUMMARIES = {table.name: table for topic in TOPICS for table in topic.summaries}
KIND_OF = {kind.trial_table.name: kind for kind in KINDS.values() if kind.trial_table}  # by per-trial table
TABLES = SUMMARIES | {kind.trial_table.name: kind.trial_table for kind in KINDS.values() if kind.trial_table}


def kind_named(name: str) -> Kind:
    """Return the kind of experiment called `name`. If it is unknown, ask the user to upgrade."""
    if name not in KINDS:
        raise InputError(f"the data holds a newer kind of experiment, {name}. Upgrade minesweep.")
    return KINDS[name]
