"""The games of a training environment: each takes its own next trial, on a board drawn from a mixture.

`Seats` has an entry for each game. Each board of the mixture has an `EpisodeBatch`, called its *table*, which
has room for every game and plays those that are on its board now. Actions number the cells of the largest
board.
"""

import numpy as np

from minesweep_engine.game.dealer import Dealer
from minesweep_engine.game.dealing import dealer_for
from minesweep_engine.game.rules import Deal
from minesweep_engine.play.assist import Assistant, assist_game
from minesweep_engine.play.batch import Batch, click, deal_game, is_over
from minesweep_engine.runtime.bits import shift_down
from minesweep_engine.runtime.jit import entry, inline
from minesweep_engine.runtime.stream import random_word
from minesweep_engine.runtime.struct import Int8s, Int64s, Struct

DEAL, PASS = -1, -2  # in place of a click: begin the next trial, or leave the game as it is


class Seats(Struct):
    games: int
    tables: int
    cols: int  # of the widest board
    # One entry per stream of trials. All games share one stream, or each has its own.
    streams: int
    next_trials: Int64s
    mixture_keys: Int64s  # with a trial's number, this decides its board
    # One entry per game
    actions: Int64s  # a cell, `DEAL` or `PASS`
    table_numbers: Int64s
    trials: Int64s
    opened: Int64s
    won: Int8s
    lost: Int8s

    def __init__(self, games: int, tables: int, cols: int) -> None:
        super().__init__()
        self.games, self.tables, self.cols = games, tables, cols
        self.table_numbers, self.trials, self.opened = np.zeros((3, games), np.int64)
        self.won, self.lost = np.zeros((2, games), np.int8)


class EpisodeBatch(Struct):
    number: int
    batch: Batch
    dealer: Dealer
    keys: Int64s  # the dealer's, for each stream

    def __init__(self, number: int, deal: Deal, games: int) -> None:
        super().__init__()
        self.number, self.batch, self.dealer = number, Batch(deal.board, games), dealer_for(deal, 0, 0)


@inline
def _stream(seats: Seats, game: int) -> int:
    return game if seats.streams > 1 else 0


@inline
def _has_turn(table: EpisodeBatch, seats: Seats, game: int) -> bool:
    return bool((seats.table_numbers[game] == table.number) & (seats.actions[game] != PASS))


@inline
def _report(batch: Batch, seats: Seats, game: int) -> None:
    seats.opened[game], seats.lost[game] = batch.opened[game], batch.lost[game]
    seats.won[game] = (batch.opened[game] == batch.safe_cells) & (batch.lost[game] == 0)


@entry
def draw_trials(seats: Seats) -> None:
    """Give each game whose action is `DEAL` the next trial of its stream, and that trial's table."""
    for game in range(seats.games):
        if seats.actions[game] == DEAL:
            stream = _stream(seats, game)
            seats.trials[game] = seats.next_trials[stream]
            seats.next_trials[stream] += 1
            draw = shift_down(random_word(seats.mixture_keys[stream], seats.trials[game]), 32)
            seats.table_numbers[game] = draw * seats.tables >> 32


@entry
def take_actions(table: EpisodeBatch, seats: Seats) -> None:
    """Deal or click in this table's games. A click beyond its board does nothing."""
    batch, dealer, field = table.batch, table.dealer, table.batch.field
    for game in range(seats.games):
        if not _has_turn(table, seats, game):
            continue
        if seats.actions[game] == DEAL:
            dealer.key, dealer.trial = table.keys[_stream(seats, game)], seats.trials[game]
            deal_game(batch, game, dealer)
        else:
            row, col = divmod(seats.actions[game], seats.cols)
            if row < field.rows and col < field.cols:
                click(batch, game, row * field.cols + col)
        _report(batch, seats, game)


@entry
def open_proven(assistant: Assistant, table: EpisodeBatch, seats: Seats) -> bool:
    """Open all that is provable in the games that `take_actions` moved. Return whether every proof held."""
    for game in range(seats.games):
        if _has_turn(table, seats, game) and not is_over(table.batch, game):
            assistant.clicks_made = 0
            if not assist_game(assistant, table.batch, game):
                return False
            _report(table.batch, seats, game)
    return True
