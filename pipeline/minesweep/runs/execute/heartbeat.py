"""Keeps the folder's record of activity up to date while the driver runs."""

import time
from collections import deque
from pathlib import Path

from minesweep.base.secrets import without_secrets
from minesweep.runs.execute.progress import ProgressBars
from minesweep.runs.execute.scheduler import Scheduler
from minesweep.runs.store.activity import Activity

_BEAT_SECONDS = 1.0
_BEATS_IN_A_RATE = 30


class Heartbeat:
    def __init__(self, root: Path, scheduler: Scheduler, display: ProgressBars) -> None:
        self._root, self._scheduler, self._display = root, scheduler, display
        self._done: deque[tuple[float, int]] = deque(maxlen=_BEATS_IN_A_RATE)  # when, and how many trials
        self._next = 0.0
        self._secrets = next((point.secrets for point in scheduler.points if point.secrets), {})

    def beat(self, workers: int) -> None:
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + _BEAT_SECONDS
            self._activity(workers).write(self._root)

    def end(self, *causes: str) -> None:
        self._activity(0, *causes).ended().write(self._root)

    def _activity(self, workers: int, *causes: str) -> Activity:
        meters = self._scheduler.meters.values()
        now, done = time.monotonic(), sum(meter.done for meter in meters)
        then, before = self._done[0] if self._done else (now, done)
        if not done:
            self._done.clear()  # the wait for the first result is no part of the rate
        self._done.append((now, done))
        left = [meter.seconds_left for meter in meters if meter.left]
        failed = [f"{point} failed: {raised.cause}" for point, raised in self._scheduler.failures]
        return Activity(
            workers,
            rate=(done - before) / (now - then) if done and now > then else None,
            seconds_left=sum(filter(None, left)) / workers if workers and None not in left else None,
            progress=self._display.lines(workers),
            failures=[
                without_secrets(line, self._secrets) for line in (*failed, *self._display.warnings, *causes)
            ],
        )
