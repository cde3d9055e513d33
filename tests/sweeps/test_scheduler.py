"""The scheduler against simulated workers, on a simulated clock."""

import heapq
import random
import subprocess
import sys
from collections import Counter
from itertools import count

import pytest

from minesweep.kinds import KINDS
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.tally import Shard, Totals
from minesweep.runs.execute.scheduler import Scheduler
from minesweep.runs.execute.tasks import Progress
from minesweep_engine.game.rules import Board, Convention, Deal


def request(seed, trials, precision=None):
    return Request(
        KINDS["games"],
        Point.dealt("games", Deal(Board(9, 9, 10), Convention.SAFE, (0, 0), seed)),
        trials,
        precision,
    )


def work_through(task, cost):
    spent, progress = 0.0, []
    for offer in task.offers:
        if progress and spent >= task.seconds:
            break
        each = cost(offer.point)
        stop = min(offer.stop, offer.start + max(1, int((task.seconds - spent) / each)))
        wins = (stop + 2) // 3 - (offer.start + 2) // 3  # every third game
        progress.append(
            Progress(Shard(offer.point, offer.start, stop, {"wins": wins}, 0), (stop - offer.start) * each)
        )
        spent += progress[-1].seconds
    return progress, spent


def simulate(requests, workers, cost, loss=0.0, seed=0):
    """The time at which the last task ends, each task's seconds, and every shard."""
    chance, ties = random.Random(seed), count()
    scheduler = Scheduler([(each, Totals()) for each in requests])
    now, running, durations, shards = 0.0, [], [], []
    while not scheduler.done:
        while len(running) < workers and (task := scheduler.next_task(workers - len(running), workers)):
            progress, seconds = work_through(task, cost)
            heapq.heappush(running, (now + seconds * chance.uniform(0.95, 1.05), next(ties), task, progress))
            durations.append(seconds)
        now, _, task, progress = heapq.heappop(running)
        if chance.random() < loss:
            scheduler.record_loss(task, "lost")
        else:
            scheduler.record(task, progress)
            shards += [each.shard for each in progress]
    assert (running, scheduler.failures) == ([], [])
    assert [(meter.left, meter.unmeasured) for meter in scheduler.meters.values()] == [(0, 0)]
    return now, durations, shards


@pytest.mark.parametrize("seed", range(20))
def test_every_trial_is_stored_once_whatever_is_lost(seed):
    chance = random.Random(seed)
    requests = [request(n, chance.randint(1, 500)) for n in range(chance.randint(1, 12))]
    costs = {each.point.id: 10 ** chance.uniform(-5, 0.5) for each in requests}
    *_, shards = simulate(
        requests, chance.randint(1, 30), lambda point: costs[point.id], loss=0.05, seed=seed
    )
    stored = Counter((shard.point.id, trial) for shard in shards for trial in range(shard.start, shard.stop))
    assert stored == Counter((each.point.id, trial) for each in requests for trial in range(each.trials))


@pytest.mark.parametrize("cost", [1e-8, 1e-5, 0.02])
def test_tasks_last_about_a_second_whatever_a_trial_costs(cost):
    _, durations, _ = simulate([request(0, int(200 / cost))], 4, lambda point: cost)
    assert max(durations) <= 1.5
    assert sum(0.9 <= seconds <= 1.1 for seconds in durations) > 0.9 * len(durations)


def test_a_thousand_workers_get_longer_tasks_and_stay_busy():
    end, durations, _ = simulate([request(0, 10**10)], 1000, lambda point: 3e-5)
    assert len(durations) / end < 60
    assert sum(durations) / (1000 * end) > 0.9


@pytest.mark.parametrize(
    ("trials", "cost", "workers"), [(10**9, 3e-5, 1000), (10**6, 3e-5, 1), (9, 600, 8), (1, 600, 0)]
)
def test_the_demand_for_workers_follows_the_work_that_is_left(trials, cost, workers):
    scheduler = Scheduler([(request(0, trials), Totals())])
    assert 0 < scheduler.workers_for(30) < 1  # nothing is known of its cost yet
    task = scheduler.next_task(1)
    scheduler.record(task, work_through(task, lambda point: cost)[0])
    assert scheduler.workers_for(30) == pytest.approx(workers, abs=0.01)


def test_tiny_points_share_tasks():
    _, durations, shards = simulate([request(n, 10) for n in range(2000)], 2, lambda point: 1e-4)
    assert len(shards) <= 2000 + len(durations)  # only a task's deadline cuts a point in two
    assert len(durations) < 40


def test_one_slow_point_leaves_no_worker_idle():
    requests = [request(n, 10_000) for n in range(50)]
    slow = requests[-1].point.id
    end, durations, _ = simulate(requests, 32, lambda point: 0.2 if point.id == slow else 1e-5)
    assert sum(durations) / (32 * end) > 0.95


def test_time_left_ignores_one_slow_shard_but_follows_a_lasting_change():
    scheduler = Scheduler([(request(0, 10**7), Totals())])
    meter = scheduler.meters["games"]

    def seconds_a_trial_after(tasks, cost):
        for _ in range(tasks):
            task = scheduler.next_task(1)
            scheduler.record(task, work_through(task, lambda point: cost)[0])
        return meter.seconds_left / meter.left

    assert seconds_a_trial_after(50, 0.001) == pytest.approx(0.001)
    assert seconds_a_trial_after(1, 0.002) == pytest.approx(0.001, rel=0.1)
    assert seconds_a_trial_after(100, 0.002) == pytest.approx(0.002, rel=0.1)


def test_where_precision_stops_does_not_depend_on_scheduling():
    stops = set()
    for workers, cost, loss in [(1, 1e-6, 0), (3, 1e-2, 0.05), (200, 0.3, 0.02)]:
        *_, shards = simulate([request(0, 10**9, precision=0.01)], workers, lambda _, cost=cost: cost, loss)
        stops.add((sum(shard.stop - shard.start for shard in shards), max(shard.stop for shard in shards)))
    [(trials, highest)] = stops
    needed = 1.96**2 * (1 / 3) * (2 / 3) / 0.01**2
    assert needed - 5 < trials == highest < needed * 1.125


def test_a_shard_that_keeps_killing_workers_fails_only_its_point():
    deadly, harmless = request(0, 100), request(1, 100)
    scheduler = Scheduler([(harmless, finished := Totals()), (deadly, Totals())])
    while task := scheduler.next_task(1):
        if any(offer.point == deadly.point for offer in task.offers):
            scheduler.record_loss(task, "segfault")
        else:
            scheduler.record(task, work_through(task, lambda point: 0.1)[0])
    assert scheduler.done
    assert [(failure.point, failure.raised.trace) for failure in scheduler.failures] == [
        (deadly.point, "segfault")
    ]
    assert finished.trials == 100


def test_a_worker_that_is_ready_imports_no_package_in_its_first_trial():
    program = """
import sys
from minesweep.runs.execute.readiness import prove
prove(["safest@1", "luck"])
from minesweep.model.point import Point
from minesweep.players.player import find_player
from minesweep.runs.execute.tasks import Offer, Task, compute
from minesweep_engine.game.rules import Board, Convention, Deal, Logic
deal = Deal(Board(9, 9, 10), Convention.SAFE, (0, 0))
point = Point.dealt("games", deal, find_player("safest", Logic.EXACT, {}, 10, 1))
before = set(sys.modules)
assert compute(Task("games", [Offer(point, 0, 1, True, 1)], 1)).progress[0].shard
assert not {name.partition(".")[0] for name in sys.modules} - before - sys.stdlib_module_names
"""
    subprocess.run([sys.executable, "-c", program], check=True)
