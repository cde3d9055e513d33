"""Choosing which trials to compute next. The scheduler knows nothing of workers or files.

A point is one combination of settings. An offer is a range of one point's trials, and a task is a list of
offers for one worker.

Points of one kind take turns, so a slow point is found early and spread over all workers. A point's first
offer is its whole first range of missing trials, and measures the cost of a trial. Later offers are cut to
one second of work, or to several in a pool so large that the driver could not keep up.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from minesweep.base.ranges import Ranges
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.tally import Totals
from minesweep.players.player import Own
from minesweep.runs.execute.tasks import Offer, Progress, Raised, Task

TASK_SECONDS = 1.0  # a task costs the driver milliseconds, and is what a lost worker costs
_MOST_TASKS_A_SECOND = 40  # for the whole pool, each of which costs the driver a few milliseconds
_SHORTEST_SECONDS = 0.05
_SLACK = 1.5  # a task may overrun this much, so that a fair estimate leaves no remainder
_MOST_OFFERS = 512
_DECAY = 0.95  # of older shards' weight in a point's cost, so that a few slow games hardly move it
ATTEMPTS = 3
LOSSES = 6  # machines are lost for reasons of their own, so a shard is blamed for that more slowly


def task_seconds(workers: int) -> float:
    return max(TASK_SECONDS, workers / _MOST_TASKS_A_SECOND)


class Failure(NamedTuple):
    point: Point
    raised: Raised


class Rounds(Protocol):
    """Work that is chosen by the results so far, whenever all earlier work has ended."""

    @property
    def points(self) -> list[Point]:
        """Return points that between them use every solver and measure that later rounds may need."""

    def next_round(self) -> Iterable[tuple[Request, Totals]]: ...


@dataclass
class Meter:
    """The progress of one kind of experiment in this run."""

    units: set[str] = field(default_factory=set)  # what its trials are called, such as games
    done: int = 0
    left: int = 0
    seconds: float = 0.0  # of all workers together
    unmeasured: int = 0  # trials left in points whose cost is not known yet
    measured_seconds_left: float = 0.0

    @property
    def seconds_left(self) -> float | None:
        return self.measured_seconds_left + self.unmeasured * self.seconds / self.done if self.done else None


@dataclass(slots=True)
class _Job:
    request: Request
    totals: Totals
    todo: Ranges = field(default_factory=Ranges)  # below the goal, and neither stored nor on offer
    offers: int = 0
    cost: float | None = None  # seconds a trial
    evidence: float = 0.0  # how many trials `cost` is based on, with older ones discounted
    left: int = 0
    queued: bool = False
    failed: bool = False

    def measure(self, trials: int, seconds: float) -> None:
        earlier = self.evidence * _DECAY
        self.evidence = earlier + trials
        self.cost = max((earlier * (self.cost or 0) + seconds) / self.evidence, 1e-12)


class Scheduler:
    def __init__(
        self, work: Iterable[tuple[Request, Totals]], equips: bool = False, rounds: Rounds | None = None
    ) -> None:
        """Queue each request with the totals already stored for it.

        With `equips`, points that run users' code go only to the workers that have the requested resources.
        """
        self._equips, self._rounds = equips, rounds
        self.meters: dict[str, Meter] = {}
        self.failures: list[Failure] = []
        self.totals: dict[str, Totals] = {}  # by point id, as they grow
        self._jobs: dict[str, _Job] = {}
        self._contestants: dict[str, _Job] = {}  # also those that are done until a rival catches up
        self._queues: dict[tuple[str, bool], deque[_Job]] = {}  # by kind, and by `_is_equipped`
        self._retries: dict[bool, deque[Offer]] = {False: deque(), True: deque()}
        self._blame: dict[tuple[str, int], int] = {}
        self._seconds = TASK_SECONDS
        self._batch = 1  # how many unmeasured points to offer at once
        self._add(work)
        self._begin_round()

    @property
    def points(self) -> list[Point]:
        """Return the unfinished points, followed by the sample points of any later rounds."""
        later = self._rounds.points if self._rounds and self._jobs else []
        return [job.request.point for job in self._jobs.values()] + later

    @property
    def done(self) -> bool:
        return not self._jobs

    @property
    def seconds_left(self) -> float:
        """Estimate the seconds that one worker needs for the remaining trials, omitting unmeasured kinds."""
        return sum(meter.seconds_left or 0.0 for meter in self.meters.values())

    @property
    def needs_equipped(self) -> bool:
        """Tell whether any point needs a worker with the resources that the run asked for."""
        return any(map(self._is_equipped, self.points))

    def workers_for(self, seconds: float, equipped: bool = False) -> float:
        """Estimate how many workers the trials that are ready to offer would keep busy for `seconds`."""
        workers = float(len(self._retries[equipped]))
        for kind, queue in self._queues_for(equipped):
            meter = self.meters[kind]
            for job in queue:
                cost = job.cost or (meter.seconds / meter.done if meter.seconds else None)
                workers += job.todo.count * min(1, cost / seconds) if cost else TASK_SECONDS / seconds
        return workers

    def next_task(self, idle: int, workers: int = 1, equipped: bool = False) -> Task | None:
        """Make a task for one of `idle` workers. Return None if all remaining trials are already on offer."""
        self._seconds = task_seconds(workers)
        while self._retries[equipped]:
            offer = self._retries[equipped].popleft()
            job = self._jobs[offer.point.id]
            if not job.failed:
                return Task(offer.point.kind, [offer], self._seconds * _SLACK)  # alone, so the blame is clear
            job.offers -= 1
            self._move_on(job)
        for kind, queue in self._queues_for(equipped):
            if task := self._fill(kind, queue, idle):
                return task
        return None

    def record(self, task: Task, progress: list[Progress]) -> None:
        finished = 0
        for index, offer in enumerate(task.offers):
            job, reached = self._jobs[offer.point.id], offer.start
            shard, seconds, raised, _ = progress[index] if index < len(progress) else Progress(None, 0.0)
            self._count(job, -1)
            if shard:
                reached = shard.stop
                job.totals.add(shard)
                if job.request.contest:
                    job.request.contest.add(shard)
                job.measure(shard.stop - shard.start, seconds)
                self.meters[task.kind].done += shard.stop - shard.start
                self.meters[task.kind].seconds += seconds
            self._count(job, +1)
            finished += reached == offer.stop
            if shard and (excess := job.request.kind.excess(job.totals)):
                self._retry_or_fail(job, offer, Raised(offer.start, reached, excess, False, True, True), 0)
            job.offers -= 1
            job.todo.add(raised.stop if raised else reached, offer.stop)
            if raised:
                self._retry_or_fail(job, offer, raised, LOSSES // ATTEMPTS)
            self._move_on(job)
        self._batch = min(_MOST_OFFERS, max(1, 2 * finished))

    def record_loss(self, task: Task, cause: str) -> None:
        """Retry each offer of a task whose worker died, since any of them may have killed the worker."""
        for offer in task.offers:
            job = self._jobs[offer.point.id]
            job.offers -= 1
            self._retry_or_fail(job, offer, Raised(offer.start, offer.stop, cause), 1)
            self._move_on(job)

    def _is_equipped(self, point: Point) -> bool:
        return self._equips and point.own_code is not None

    def _queues_for(self, equipped: bool) -> list[tuple[str, deque[_Job]]]:
        return [(kind, queue) for (kind, lane), queue in self._queues.items() if lane == equipped]

    def _add(self, work: Iterable[tuple[Request, Totals]]) -> None:
        for request, totals in work:
            job = _Job(request, totals)
            self.totals[request.point.id] = totals
            if request.contest:
                self._contestants[request.point.id] = job
            self._begin(job)

    def _begin_round(self) -> None:
        if self._rounds and self.done:
            self._add(self._rounds.next_round())

    def _move_on(self, job: _Job) -> None:
        self._update(job)
        self._update_rivals(job)
        self._begin_round()

    def _begin(self, job: _Job) -> None:
        point = job.request.point
        if not (point.id in self._jobs or job.failed or job.request.is_done(job.totals)):
            self._jobs[point.id] = job
            self.meters.setdefault(point.kind, Meter()).units.add(job.request.kind.unit_of(point))
            self._queues.setdefault((point.kind, self._is_equipped(point)), deque())
            self._update(job)

    def _retry_or_fail(self, job: _Job, offer: Offer, raised: Raised, weight: int) -> None:
        key = offer.point.id, raised.start
        self._blame[key] = self._blame.get(key, 0) + weight
        if self._blame[key] < LOSSES and not (raised.fatal or raised.lasting):
            job.offers += 1
            retry = offer._replace(start=raised.start, stop=raised.stop, first_chunk=1)
            self._retries[self._is_equipped(offer.point)].append(retry)
        elif not job.failed:
            job.failed = True
            self.failures.append(Failure(offer.point, raised))

    def _fill(self, kind: str, queue: deque[_Job], idle: int) -> Task | None:
        share = seconds = self._share(queue, idle)
        most_unmeasured = unmeasured = min(self._batch, -(-len(queue) // idle))
        offers: list[Offer] = []
        while queue and len(offers) < _MOST_OFFERS and seconds > share / 10 and unmeasured:
            job = queue.popleft()
            job.queued = False
            if job.failed:
                continue
            start, stop = next(iter(job.todo))
            first_chunk = 1
            if job.cost is None:
                unmeasured -= 1
            else:
                player = job.request.point.player
                stop = min(stop, start + max(player.batch if player else 1, int(seconds / job.cost)))
                first_chunk = max(1, int(TASK_SECONDS / 8 / job.cost))
                seconds -= (stop - start) * job.cost
            offers.append(
                Offer(
                    job.request.point,
                    start,
                    stop,
                    job.request.keep_rows,
                    first_chunk,
                    bool(job.request.contest),
                )
            )
            job.todo.remove(start, stop)
            job.offers += 1
            self._enqueue(job)
            if isinstance(job.request.point.player, Own):
                break
        # A first measurement is kept short when other workers have nothing to do until it is in.
        hurried = unmeasured < most_unmeasured and not queue
        return Task(kind, offers, TASK_SECONDS / 4 if hurried else self._seconds * _SLACK) if offers else None

    def _share(self, queue: deque[_Job], idle: int) -> float:
        """Choose how many seconds of work to put in the next task.

        Use the usual length, unless too little work is left: then divide it among the idle workers.
        """
        seconds = 0.0
        for job in queue:
            seconds += TASK_SECONDS if job.cost is None else job.todo.count * job.cost
            if seconds >= idle * self._seconds:
                return self._seconds
        return max(_SHORTEST_SECONDS, seconds / idle)

    def _update(self, job: _Job) -> None:
        if not job.offers:  # only with all results in can the stopping rule say if more trials are due
            job.todo = Ranges() if job.failed else job.request.missing(job.totals)
        finished = not job.offers and not job.todo
        self._forecast(job, not finished)
        if finished:
            del self._jobs[job.request.point.id]
        else:
            self._enqueue(job)

    def _update_rivals(self, job: _Job) -> None:
        """Restart this job's rivals, in case they were waiting for it to catch up in their contest."""
        if job.offers or not job.request.contest:
            return
        rivals = [self._contestants[at] for at in job.request.contest.members if at in self._contestants]
        for rival in rivals:
            self._begin(rival)
        # Rivals that still wait will play on, so they count towards the time left.
        waiting = [rival for rival in rivals if rival.request.point.id not in self._jobs]
        contest_goes_on = len(waiting) < len(rivals)
        for rival in waiting:
            if rival is job or rival.left:
                self._forecast(rival, contest_goes_on and not rival.request.has_given_up(rival.totals))

    def _forecast(self, job: _Job, goes_on: bool) -> None:
        self._count(job, -1)
        expected = job.request.expected(job.totals) if goes_on and not job.failed else 0
        job.left = max(0, expected - job.totals.trials)
        self._count(job, +1)

    def _enqueue(self, job: _Job) -> None:
        being_measured = job.cost is None and job.offers
        if job.todo and not (job.queued or job.failed or being_measured):
            job.queued = True
            queue = self._queues[job.request.point.kind, self._is_equipped(job.request.point)]
            # A worker keeps only a few users' solvers started, so one that is under way is finished first.
            is_started = job.cost is not None and isinstance(job.request.point.player, Own)
            (queue.appendleft if is_started else queue.append)(job)

    def _count(self, job: _Job, sign: int) -> None:
        meter = self.meters[job.request.point.kind]
        meter.left += sign * job.left
        if job.cost is None:
            meter.unmeasured += sign * job.left
        else:
            meter.measured_seconds_left += sign * job.left * job.cost
