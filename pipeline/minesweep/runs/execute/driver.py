"""The driver's loop: hand tasks to idle workers, store their results, and merge small result files."""

import time
from collections.abc import Callable
from contextlib import closing, suppress

from minesweep.base.wording import printable
from minesweep.kinds import KINDS
from minesweep.players.own.opened import list_of, save_opened
from minesweep.runs.execute.begun import clear_begun, keep_begun
from minesweep.runs.execute.heartbeat import Heartbeat
from minesweep.runs.execute.interrupts import Interrupts
from minesweep.runs.execute.pool import Done, Lane, Pool
from minesweep.runs.execute.progress import ProgressBars
from minesweep.runs.execute.scheduler import Scheduler
from minesweep.runs.execute.tasks import Offer, Task, compute
from minesweep.runs.execute.workforce import Workforce, pools
from minesweep.runs.store.compaction import next_merge
from minesweep.runs.store.manifest import Pack
from minesweep.runs.store.packs import merge
from minesweep.runs.store.writer import Writer

_COMMIT_SECONDS = 0.5
_MANY_PACKS = 1000  # a commit rewrites the list of all packs, so a long list is committed less often


def execute(scheduler: Scheduler, writer: Writer, workforce: Workforce, stop: Interrupts) -> None:
    """Compute trials until every point is done or has failed, or until an interrupt or a fatal failure."""
    display = ProgressBars(scheduler.meters)
    stop.say = display.say
    heartbeat = Heartbeat(writer.root, scheduler, display)
    driver = Driver(scheduler, writer, display, heartbeat, stop)
    try:
        with display, closing(pools(scheduler, workforce, display, stop)) as in_turn:
            for pool, until in in_turn:
                if driver.drive(pool, until):
                    break
    except Exception as error:
        with suppress(OSError):  # on a full disk there may yet be room for the manifest
            writer.commit()
            heartbeat.end(f"The run stopped: {error}")
        raise
    heartbeat.end()


class Driver:
    _pool: Pool

    def __init__(
        self,
        scheduler: Scheduler,
        writer: Writer,
        display: ProgressBars,
        heartbeat: Heartbeat,
        stop: Interrupts,
    ) -> None:
        self._heartbeat, self._stop = heartbeat, stop
        self._scheduler, self._writer, self._display = scheduler, writer, display
        self._in_flight = 0
        self._claimed: set[Pack] = set()  # files being merged, or whose merge failed
        self._may_merge = True
        self._uncommitted = False
        self._next_commit = 0.0
        self._failures_told = 0
        self._traced: set[str] = set()  # the solvers of which a traceback has been shown

    def drive(self, pool: Pool, until: Callable[[], bool]) -> bool:
        """Feed tasks to a pool until the run ends (return True) or `until()` is true (return False)."""
        self._pool, stop = pool, self._stop
        while not stop.requested and not any(failure.raised.fatal for failure in self._scheduler.failures):
            if not until():
                for equipped, lane in pool.lanes.items():
                    self._hand_out(lane, equipped)
            elif not self._in_flight:
                self._commit()
                return False
            if self._uncommitted and time.monotonic() >= self._next_commit:
                self._commit()
            self._display.update(pool.size)
            self._heartbeat.beat(pool.size)
            if self._scheduler.done and not self._in_flight and not self._next_merge():
                break
            for done in pool.wait():
                if not stop.requested:  # the signal may have hit a user's solver too, and spoiled its games
                    self._take(done)
            self._tell_failures()
        self._commit()
        return True

    def _tell_failures(self) -> None:
        """Print the point failures not yet shown, unless the run is over and about to list them all."""
        for point, raised in [] if self._scheduler.done else self._scheduler.failures[self._failures_told :]:
            self._display.say(printable(f"{point} failed: {raised.cause}"))
            self._failures_told += 1

    def _hand_out(self, lane: Lane, equipped: bool) -> None:
        while lane.idle:
            if not equipped and (packs := self._next_merge()):
                self._claimed.update(packs)
                sound = {pack: packed for pack in packs if (packed := self._writer.read(pack))}
                if len(sound) < 2:
                    continue
                lane.submit(list(sound), merge, list(sound.values()))
            elif task := self._scheduler.next_task(lane.idle, self._pool.size, equipped):
                self._display.begin(task.kind)
                task = task._replace(offers=list(map(self._with_stored_data, task.offers)))
                lane.submit(task, compute, task)
            else:
                return
            self._in_flight += 1

    def _with_stored_data(self, offer: Offer) -> Offer:
        kind = KINDS[offer.point.kind]
        return offer._replace(point=kind.for_trials(offer.point, offer.start, offer.stop, self._writer.root))

    def _next_merge(self) -> list[Pack]:
        final = self._scheduler.done and not self._in_flight
        if not (self._may_merge or final):
            return []
        packs = next_merge((pack for pack in self._writer.manifest.packs if pack not in self._claimed), final)
        self._may_merge = bool(packs)  # with none to merge, look again only after the next commit
        return packs

    def _take(self, done: Done) -> None:
        self._in_flight -= 1
        self._uncommitted = True
        if not isinstance(done.ticket, Task):
            if done.lost is None:
                self._writer.add(done.result, replacing=done.ticket)
                self._claimed.difference_update(done.ticket)
            else:
                cause = done.lost.strip().splitlines()[-1]
                self._display.warn(f"Could not merge {len(done.ticket)} files, which are kept: {cause}")
        elif done.lost is not None:
            self._scheduler.record_loss(done.ticket, done.lost)
        else:
            for offer, files in zip(done.ticket.offers, done.result.opened, strict=False):
                if files:
                    save_opened(list_of(self._writer.root, offer.point.columns), files)
            for packed in done.result.packs:
                self._writer.add(packed)
            self._scheduler.record(done.ticket, done.result.progress)
            for offer, (_, _, raised, log) in zip(done.ticket.offers, done.result.progress, strict=False):
                if log and raised:
                    keep_begun(log, raised.start, raised.stop)
                if log and log.trace and (solver := offer.point.columns["solver"]) not in self._traced:
                    self._traced.add(solver)
                    self._display.say(f"{printable(solver)} ended a game with this:\n{log.trace.rstrip()}")

    def _commit(self) -> None:
        self._writer.commit(self._pool.machines)
        clear_begun(self._writer.root, self._scheduler.totals, tidy=not self._in_flight)
        self._uncommitted, self._may_merge = False, True
        self._next_commit = time.monotonic() + _COMMIT_SECONDS * (
            1 + len(self._writer.manifest.packs) // _MANY_PACKS
        )
