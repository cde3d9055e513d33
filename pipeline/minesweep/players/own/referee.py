"""The referee, which plays a user's solver on our boards so that a passing fault changes no result.

A fault is an exception, a crash, garbled output or a missed time limit. The solver is then asked again at the
same view, and no click is ever taken back. If the fault repeats, the solver is tried in a control game, on a
board that is no part of the sweep. If it plays the control game both before and after its last retry, the
fault is blamed on the solver and ends the game with an error. Otherwise it is an outage, which counts against
no game.
"""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import OutageError
from minesweep.players.own import pool, protocol, text_protocol
from minesweep.players.own.identity import OwnSolver
from minesweep.players.own.judge import ScoreSheet, assistant_for
from minesweep.players.own.lockstep import Lockstep, Unfinished
from minesweep.players.own.log import Entry, Log
from minesweep.players.own.opened import save_opened
from minesweep.players.own.process import SolverError, StalledError
from minesweep.players.own.seated import Seated, storable
from minesweep_engine.game.dealing import layouts
from minesweep_engine.game.record import Move
from minesweep_engine.game.rules import Board, Cell, Deal
from minesweep_engine.play.games import GameResults

RETRIES = 3
PATIENCE = (1.0, 3.0)  # seconds to wait before each new control, if a solver that has worked stops

_CONTROL_SEED = 2**62 + 1  # no sweep's boards are shown to the solver out of turn
_CONTROLS = 20
_MOST_STALLED_CONTROLS = 8
_good_control: dict[tuple[str, Deal], int] = {}  # the last control trial that succeeded, by solver and deal


def play_games(
    deal: Deal, solver: OwnSolver, start: int, stop: int, log: Log
) -> tuple[GameResults, dict[str, list[Any]]]:
    """Play trials `start` to `stop`. Return their results, and extra columns such as `clicks` and `error`.

    Raises `OutageError` if the solver fails in control games too.
    """

    def save(entries: list[Entry]) -> None:
        if log.opened_list and (files := pool.opened_by(solver).hash_reported()):
            save_opened(log.opened_list, files)
        log.save(entries, start, stop)

    # A repeatable solver gives the same answers after a restart, so they need not be saved during play.
    saver, trials = None if solver.repeatable else save, range(start, stop)
    sheet, left = ScoreSheet(deal, start, stop), Unfinished(trials)
    if solver.takes_batches and solver.guesses_only and not any(map(log.games.get, trials)):
        seeds = [solver_seed(deal, trial) for trial in trials]
        left = Lockstep(deal, solver, start, seeds, log).play(sheet, saver)
    if left.trials:
        referee = _Referee(solver, deal, log, saver)
        for game in referee.play(referee.take_over(_seated(deal, solver, left.trials, log), left)):
            sheet.enter(game.trial, game)
    return sheet.games(), sheet.own | (_token_columns(log, start, stop) if solver.is_chat else {})


def _seated(deal: Deal, solver: OwnSolver, trials: Sequence[int], log: Log) -> Iterator[Seated]:
    """Yield a game for each of `trials` (in ascending order), with its logged answers already played."""
    assistant, wanted = assistant_for(deal.board, solver.guesses_only), set(trials)
    for trial, layout in enumerate(layouts(deal, trials[0], trials[-1] + 1), trials[0]):
        if trial in wanted:
            entries = log.games.setdefault(trial, [])
            yield Seated(layout, [deal.click], assistant, trial, solver_seed(deal, trial), entries)


def _token_columns(log: Log, start: int, stop: int) -> dict[str, list[Any]]:
    games = [protocol.total_tokens([at.tokens for at in log.games[trial]]) for trial in range(start, stop)]
    names = "prompt_tokens", "completion_tokens"
    return {name: [tokens and tokens[at] for tokens in games] for at, name in enumerate(names)}


def play_on(
    layout: NDArray[np.bool_], clicks: Sequence[Cell], solver: OwnSolver, seed: int, until_guess: bool = False
) -> tuple[list[Move], str | None]:
    """Finish a game after `clicks`. Return the further moves, and the error that ended it, if any."""
    pool.forget_old_files(solver)
    assistant = assistant_for(Board(layout.shape[0], layout.shape[1], int(layout.sum())), solver.guesses_only)
    seated = Seated(layout, clicks, assistant, 0, seed, [], [])
    seated.ends_at_a_guess = until_guess
    (game,) = _Referee(solver, None, Log(), None).play([seated])
    return game.moves, game.error


def solver_seed(deal: Deal, trial: int) -> int:
    """Derive a game's seed for the solver. It has 31 bits, which every language's generator accepts."""
    board = deal.board
    key = f"solver {board.rows} {board.cols} {board.mines} {deal.convention} {deal.click} {deal.seed} {trial}"
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4]) >> 1


class _Referee:
    """The exchange of requests and answers with one solver.

    Without a `deal` no control game is played, so a repeated fault ends its game with an error.
    """

    def __init__(
        self, solver: OwnSolver, deal: Deal | None, log: Log, save: Callable[[list[Entry]], None] | None
    ) -> None:
        self._solver, self._deal, self._log, self._save = solver, deal, log, save
        self._has_worked = False
        self._first_fault: SolverError | None = None  # of the first request, if that was sent already

    def take_over(self, games: Iterator[Seated], left: Unfinished) -> Iterable[Seated]:
        """Play the answers that `Lockstep` left unplayed, or record its fault. Return the games to `play`."""
        answered = list(islice(games, len(left.answers)))
        entries = list(filter(None, map(Seated.take, answered, left.answers)))
        if self._save and entries:
            self._save(entries)
        self._first_fault = left.fault
        self._has_worked = self._solver.takes_batches and any(self._log.games.values())
        return chain(answered, games)

    def play(self, games: Iterable[Seated]) -> Iterator[Seated]:
        """Play the games, a few at a time, and yield each as it ends."""
        waiting, playing, free = iter(games), list[Seated](), list(range(self._solver.at_once))
        while True:
            for game in islice(waiting, len(free)):
                game.key = free.pop()
                playing.append(game)
            if not playing:
                return
            if not (ended := [game for game in playing if game.over]):
                self._advance(playing)
                continue
            playing = [game for game in playing if not game.over]
            for game in ended:
                self._tell_end(game)
                free.append(game.key)
                yield game

    def _advance(self, games: list[Seated]) -> None:
        """Ask the solver until each game has one more answer, or an error."""
        answered = {game: len(game.entries) for game in games}
        while games:
            faults = self._round(games)
            alone = len(games) == 1
            games = [game for game in games if len(game.entries) == answered[game]]
            if faults and not alone:  # any of them may be the cause, so fewer are asked at a time
                stalled = any(isinstance(fault, StalledError) for fault in faults.values())
                size = 1 if stalled else -(-len(games) // 2)
                for first in range(0, len(games), size):
                    self._advance(games[first : first + size])
                return
            for game, fault in faults.items():
                self._count(game, fault)
            games = [game for game in games if not game.over]

    def _round(self, games: list[Seated]) -> dict[Seated, SolverError]:
        """Ask the solver about all the games in one request, and play the moves that it returns.

        Return the fault of each game that got no answer.
        """
        if fault := self._first_fault:
            self._first_fault = None
            return dict.fromkeys(games, fault)
        solver, process = self._solver, pool.process_for(self._solver)
        positions = [game.position(process, solver.recalls) for game in games]
        ask: Any = text_protocol.ask if solver.launch.command else protocol.ask
        if solver.guesses_only and not (solver.launch.command or solver.is_chat):
            # A forced guess is counted in any case, so its odds go along and need not be asked for.
            ask = partial(ask, all_odds=b"".join(game.shown.odds().tobytes() for game in games))
        seconds = solver.move_seconds * (len(games) if solver.takes_batches else 1)
        faults, unanswered, new = {}, dict(enumerate(games)), []
        try:
            for answer in ask(process, games[0].board, positions, lambda at: games[at].shown.odds(), seconds):
                game = unanswered.pop(answer.place)
                if answer.fault:
                    faults[game] = SolverError(*answer.fault)
                elif (entry := game.take(answer)) and game.trial >= 0:
                    self._has_worked = True
                    new.append(entry)
                if self._save and not (solver.takes_batches and unanswered):
                    self._save(new)
                    new.clear()
        except BaseException as error:
            process.close()  # the conversation is out of step
            if not isinstance(error, SolverError):
                raise
            faults |= dict.fromkeys(unanswered.values(), error)
        if faults and solver.is_chat:  # a model's bad reply is an answer, so a fault is never its doing
            process.close()
            cause = next(iter(faults.values()))
            raise OutageError(
                f"{cause.trace}{solver.name} got no answer, and no game counts as lost. {cause}"
            )
        for game in faults:
            if not game.faults:  # the fault may have spoiled the solver's state
                game.known_to = None
        return faults

    def _count(self, game: Seated, fault: SolverError) -> None:
        if game.is_recalling:
            game.stop_recalling()
            return
        game.faults += 1
        if game.faults >= RETRIES and self._deal:
            self._await_control(self._deal, fault)
            game.known_to = (
                None if self._solver.launch.command else game.known_to
            )  # the control took its place
        if game.faults > RETRIES:
            game.error = self._log.faults[game.trial] = storable(str(fault))
            self._log.trace = self._log.trace or fault.trace

    def _await_control(self, deal: Deal, fault: SolverError) -> None:
        for pause in (0.0, *(PATIENCE if self._has_worked and not isinstance(fault, StalledError) else ())):
            time.sleep(pause)
            faults = self._control_faults(Deal(deal.board, deal.convention, deal.click, _CONTROL_SEED))
            if not faults:
                return
        # Any one game, this one too, may have a fault of its own besides. The outage's is the commonest.
        times = Counter(map(str, faults))
        cause = max(faults, key=lambda each: times[str(each)])
        raise OutageError(
            f"{cause.trace}{self._solver.name} fails in other games too, so none counts as lost: {cause}"
        )

    def _control_faults(self, deal: Deal) -> list[SolverError]:
        """Play control games until the solver gets past a guess, and return [] if it does.

        Otherwise return the faults that stopped it. An easier move would prove nothing, since a solver may
        need its server only for guesses.
        """
        key, faults = (self._solver.launch.token, deal), list[SolverError]()
        assistant = assistant_for(deal.board, self._solver.guesses_only)
        for trial in dict.fromkeys([_good_control.get(key, 0), *range(_CONTROLS)]):
            (layout,) = layouts(deal, trial, trial + 1)
            game = Seated(layout, [deal.click], assistant, -1, solver_seed(deal, trial), [])
            game.key, fault = -1, None
            while not (fault or game.over or game.guessed):
                fault = self._round([game]).get(game)
            if not fault and (game.guessed or game.error):
                _good_control[key] = trial
                return []
            faults += [fault] if fault else []
            if sum(isinstance(each, StalledError) for each in faults) == _MOST_STALLED_CONTROLS:
                break
        return faults

    def _tell_end(self, game: Seated) -> None:
        if self._solver.launch.command and (process := game.known_to) and not process.closed:
            with suppress(SolverError):  # the game is over, whatever the program does next
                text_protocol.end_game(process, game.won, self._solver.move_seconds)
                return
            process.close()
