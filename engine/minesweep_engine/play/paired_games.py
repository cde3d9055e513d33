"""Several moves of one position, each played out by `fast` on the same layouts.

A layout that fits the position is drawn. On it each move is made, and `fast` plays on. A game scores 1 if it
is won, less the luck of its guesses (see `luck`), which has mean 0. So a move's mean score is its chance of
winning, without bias. Four things save games or make them tell more:

- Each guess's luck is weighted by the network's estimate of what the guess puts at stake.
- A game that reaches an endgame which can be solved stops there, and scores the exact chance.
- A rival's game stops at a position that the first move's game has met too, since both would end alike.
- Late in a game the same positions come up on many layouts, so each one's guess is remembered.

A position here is what still matters: the unknown cells, what each clue is owed, and the mines left.
"""

from collections.abc import Mapping

import numpy as np

from minesweep_engine.game.dealer import Dealer
from minesweep_engine.game.minefield import Minefield, bit_of, word_of
from minesweep_engine.game.rules import UnsoundError
from minesweep_engine.inference.count import Count, risk_at
from minesweep_engine.inference.deduction import Level
from minesweep_engine.inference.drawing import Drawing, begin_drawing, draw_layout
from minesweep_engine.inference.position import (
    CLUE,
    MARGIN,
    MINE,
    SAFE,
    UNKNOWN,
    Position,
    cell_at,
    owed,
    settle,
    unknown_around,
)
from minesweep_engine.play.bitboard import make_known
from minesweep_engine.play.referee import Referee, begin_game, guess, needs_guess
from minesweep_engine.runtime.jit import entry, inline, kernel
from minesweep_engine.runtime.stream import random_word
from minesweep_engine.runtime.struct import Floats, Int32s, Int64s, Struct, reserve
from minesweep_engine.solvers.planner import Planner, plan, planner_for, solve_endgame
from minesweep_engine.solvers.registry import Solver
from minesweep_engine.solvers.terrain import frame, survey_terrain
from minesweep_engine.solvers.value import win_chance

FOLLOWER = Solver("fast", version="2")  # plays on after each move
_MEMORY_SLOTS = 1 << 15
# Work is counted in the nodes of a count, so that a limit on it means the same on every machine.
_CELLS_PER_NODE = 4  # a pass over this many cells takes about as long as one node
_COUNTS_PER_PLAN = 8


class Rollout(Struct):
    """The state of one simulated game, from a candidate move to the end."""

    referee: Referee
    planner: Planner
    goes_on: bool
    key: int  # of the position in which it must now guess
    score: float  # minus its luck so far; once it is over, plus its result

    def __init__(self, like: Position, field: Minefield) -> None:
        super().__init__()
        count = Count(Position(like.rows, like.cols, like.mines), FOLLOWER.params["node_budget"])
        dealer = Dealer(np.ones((like.rows, like.cols), bool), like.mines)
        dealer.field = field
        self.referee = Referee(dealer, count, Level.EXACT, 1)
        self.referee.may_use_bits = self.referee.bits.fits
        planner = planner_for(count, FOLLOWER)
        assert planner
        self.planner = planner


class PairedGames(Struct):
    drawing: Drawing
    field: Minefield  # the layout that both games are on
    first: Rollout
    rival: Rollout
    decided: Int32s  # the cells of the position that are open or proven
    decided_count: int
    work: int  # since `take_position`
    # One entry per move
    move_count: int
    moves: Int32s
    estimates: Floats  # of its chance of winning. A poor one costs precision, and adds no bias
    # A row per layout: the first move's score, then each rival's score less that one
    scores: Floats
    # The positions that the first move's game has met, by their number of unknown cells
    trail_keys: Int64s
    trail_scores: Floats
    trail_salt: int  # new for each layout, so that the trail needs no clearing
    # The positions met on any layout, in a hash table
    memory_keys: Int64s
    memory_guesses: Int32s  # 0 for a solved endgame
    memory_chances: Floats  # of winning
    memory_salt: int  # new for each position that is taken

    def __init__(self, count: Count) -> None:
        """Prepare to play out the positions that `count` will hold."""
        super().__init__()
        position = count.position
        self.drawing, self.field = Drawing(count, 0), Minefield(position.rows, position.cols)
        self.first, self.rival = Rollout(position, self.field), Rollout(position, self.field)
        self.decided = np.zeros(position.size, np.int32)
        self.trail_keys, self.trail_scores = np.zeros(position.size, np.int64), np.zeros(position.size)
        self.memory_keys = reserve(_MEMORY_SLOTS, np.int64)
        self.memory_guesses = reserve(_MEMORY_SLOTS, np.int32)
        self.memory_chances = reserve(_MEMORY_SLOTS, float)

    def play(self, estimates: Mapping[int, float], layouts: int, to_the_end: bool) -> Floats:
        """Play each move out on `layouts` new random layouts, and return a row of scores for each layout.

        `estimates` maps each move's cell to its rough chance of winning. A row holds the first move's score,
        and then each other move's score less that one. Unless `to_the_end` is set, the first column is 0.
        """
        self.move_count, self.moves = len(estimates), np.array(list(estimates), np.int32)
        self.estimates, self.scores = np.array(list(estimates.values())), np.zeros((layouts, len(estimates)))
        play_layouts(self, layouts, to_the_end)
        if self.first.referee.unsound or self.rival.referee.unsound:
            raise UnsoundError(f"{FOLLOWER.name} made a false proof in a rollout")
        return self.scores


@kernel
def _position_key(position: Position) -> int:
    key = random_word(0, position.mines_left)
    for cell in range(cell_at(position, 0, 0), cell_at(position, position.rows, 0)):
        word = position.words[cell]
        is_unknown, is_live_clue = word & UNKNOWN != 0, (word & CLUE != 0) & (unknown_around(word) != 0)
        hashed = random_word(cell, 9 if is_unknown else owed(word))
        key ^= hashed if is_unknown | is_live_clue else 0
    return key


@entry
def take_position(games: PairedGames, stream: int) -> None:
    """Prepare to play out the position that the `Count` given to `games` now holds.

    The position and `stream` alone decide which layouts are drawn.
    """
    drawing, position = games.drawing, games.drawing.count.position
    begin_drawing(drawing)
    drawing.seed, drawing.draws = random_word(_position_key(position), stream), 0
    games.memory_salt = random_word(games.memory_salt, 0)
    games.decided_count = games.work = 0
    for cell in range(position.size):
        games.decided[games.decided_count] = cell
        games.decided_count += position.words[cell] & (CLUE | SAFE | MINE) != 0


@kernel
def _deal(games: PairedGames) -> None:
    drawing, field = games.drawing, games.field
    draw_layout(drawing)
    for word in range(field.first, field.last):
        field.mines[word] = 0
    for row in range(field.rows):
        for col in range(field.cols):
            is_mine = drawing.mined[cell_at(drawing.count.position, row, col)]
            field.mines[word_of(field, row, col)] |= bit_of(col) & -is_mine
    games.trail_salt = random_word(games.trail_salt, 0)


@kernel
def _show_cells(games: PairedGames, referee: Referee, cells: Int32s, size: int) -> None:
    """Tell a game which of these cells are safe and which are mines."""
    position = referee.count.position
    for place in range(size):
        if referee.uses_bits:
            make_known(referee.bits, position, cells[place])
        elif position.words[cells[place]] & UNKNOWN:
            settle(position, cells[place], games.drawing.mined[cells[place]] != 0)


@inline
def _work_of_a_count(count: Count) -> int:
    return count.sweep.nodes + count.position.size // _CELLS_PER_NODE


@kernel
def _open_proven(games: PairedGames, game: Rollout) -> None:
    """Play on to the game's next guess, or to its end."""
    referee = game.referee
    had_bits, guesses = referee.uses_bits, referee.guesses[0]
    game.goes_on = needs_guess(referee)
    if had_bits and not referee.uses_bits:  # too wide for bitboards, so the referee went back to the move
        _show_cells(games, referee, games.decided, games.decided_count)
        _show_cells(games, referee, referee.guessed, guesses)
        game.goes_on = needs_guess(referee)
    if game.goes_on:
        game.key = _position_key(referee.count.position)
        games.work += _work_of_a_count(referee.count)
    else:
        game.score += referee.won[0]


@entry
def risk_of_move(count: Count, cell: int) -> float:
    """Look up the chance of a mine in a cell that is unknown or proven safe."""
    return risk_at(count, cell) if count.position.words[cell] & UNKNOWN else 0.0


@inline
def _luck(chance: float, risk: float, hit: bool) -> float:
    """Find the luck of a guess, given an estimate of the chance of winning before it."""
    return min(chance / (1 - risk), 1.0) * (risk - hit) if risk < 1 else 0.0


@kernel
def _make_move(games: PairedGames, game: Rollout, move: int) -> None:
    referee, cell = game.referee, games.moves[move]
    hit, stride = games.drawing.mined[cell] != 0, referee.count.position.stride
    game.score = -_luck(games.estimates[move], risk_of_move(games.drawing.count, cell), hit)
    game.goes_on = False
    games.work += referee.count.position.size // _CELLS_PER_NODE
    if not hit:
        referee.dealer.click_row, referee.dealer.click_col = cell // stride - MARGIN, cell % stride - MARGIN
        referee.game, referee.guesses[0], referee.won[0] = -1, 0, 0
        begin_game(referee)
        _show_cells(games, referee, games.decided, games.decided_count)
        _open_proven(games, game)


@kernel
def _plan_guess(planner: Planner) -> tuple[int, float]:
    """Return a cell to guess and the estimated chance of winning.

    If the endgame can be solved, return cell 0 and the exact chance.
    """
    count, lookahead = planner.count, planner.lookahead
    solve_endgame(planner)
    if planner.win_chance:
        return 0, planner.win_chance
    cell = plan(planner)
    if not count.exact:
        return cell, 0.0
    frame(lookahead.terrain, count.position)
    survey_terrain(lookahead.terrain, count)
    return cell, win_chance(lookahead.network, lookahead.terrain, count)


@kernel
def _advance(games: PairedGames, game: Rollout) -> None:
    """Make the game's next guess, and open what follows from it."""
    referee, key = game.referee, game.key ^ games.memory_salt
    slot = key & (_MEMORY_SLOTS - 1)
    if games.memory_keys[slot] != key:
        games.memory_keys[slot] = key
        games.memory_guesses[slot], games.memory_chances[slot] = _plan_guess(game.planner)
        games.work += _COUNTS_PER_PLAN * _work_of_a_count(referee.count)
    cell, chance = games.memory_guesses[slot], games.memory_chances[slot]
    if not cell:
        game.score, game.goes_on = game.score + chance, False
        return
    risk = risk_at(referee.count, cell)
    guess(referee, cell, risk)
    if referee.count.exact:  # or else luck would not have mean 0
        game.score -= _luck(chance, risk, referee.lost)
    _open_proven(games, game)


@kernel
def _advance_first(games: PairedGames, unknown_cells: int) -> None:
    """Play the first move's game until at most `unknown_cells` are unknown, recording each position met."""
    first, position = games.first, games.first.referee.count.position
    while first.goes_on:
        games.trail_keys[position.unknown_cells] = first.key ^ games.trail_salt
        games.trail_scores[position.unknown_cells] = first.score
        if position.unknown_cells <= unknown_cells:
            return
        _advance(games, first)


@kernel
def _lead_over_first(games: PairedGames, move: int) -> float:
    rival, position = games.rival, games.rival.referee.count.position
    _make_move(games, rival, move)
    while rival.goes_on:
        _advance_first(games, position.unknown_cells)
        if games.trail_keys[position.unknown_cells] == rival.key ^ games.trail_salt:
            return float(rival.score - games.trail_scores[position.unknown_cells])
        _advance(games, rival)
    _advance_first(games, 0)
    return rival.score - games.first.score


@entry
def play_layouts(games: PairedGames, layouts: int, to_the_end: bool) -> None:
    for layout in range(layouts):
        row = layout * games.move_count
        _deal(games)
        _make_move(games, games.first, 0)
        for move in range(1, games.move_count):
            games.scores[row + move] = _lead_over_first(games, move)
        if to_the_end:
            _advance_first(games, 0)
            games.scores[row] = games.first.score
