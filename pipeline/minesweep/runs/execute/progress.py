"""Progress on stderr: a bar for each kind in a terminal, and a line now and then in a log."""

import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from minesweep.kinds import KINDS
from minesweep.runs.execute.scheduler import Meter

_BAR_SECONDS = 0.25
_LOG_SECONDS = 10.0


class Display:
    def __init__(self, meters: Mapping[str, Meter]) -> None:
        self._meters = meters
        self._console = Console(stderr=True, highlight=False)
        self._live = self._console.is_interactive or self._console.is_jupyter
        columns = TextColumn("{task.description}"), BarColumn(20), TaskProgressColumn()
        self._bars = Progress(
            *columns,
            TextColumn("{task.fields[status]}"),
            console=self._console,
            auto_refresh=False,
            redirect_stdout=False,
        )
        self._ids = {kind: self._bars.add_task(kind, status="waiting") for kind in meters}
        self._began: dict[str, float] = {}
        self._ended: set[str] = set()
        self._next = time.monotonic() + (0 if self._live else _LOG_SECONDS)

    def __enter__(self) -> Self:
        if self._live and self._meters:
            self._bars.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._live and self._meters:
            self._bars.stop()

    def say(self, line: str) -> None:
        self._console.print(line, markup=False, emoji=False, soft_wrap=True)

    def begin(self, kind: str) -> None:
        self._began.setdefault(kind, time.monotonic())

    def update(self, workers: int) -> None:
        now = time.monotonic()
        if due := now >= self._next:
            self._next = now + (_BAR_SECONDS if self._live else _LOG_SECONDS)
        for kind, began in self._began.items():
            meter = self._meters[kind]
            if kind in self._ended or (meter.left and not due) or not meter.done:
                continue
            if not meter.left:
                self._ended.add(kind)
            status, total = _status(KINDS[kind].unit, meter, now - began, workers), meter.done + meter.left
            if self._live:
                self._bars.update(
                    self._ids[kind], completed=meter.done, total=total, status=status, refresh=True
                )
            else:
                self.say(f"{kind}: {100 * meter.done // total}%, {status}")


def _status(unit: str, meter: Meter, elapsed: float, workers: int) -> str:
    status = f"{_short(meter.done)} {unit}, {_short(meter.done / elapsed)}/s"
    if not meter.left:
        return f"{status}, in {_clock(elapsed)}"
    if meter.seconds_left is None or not workers:
        return f"{status}, waiting for a worker"
    return f"{status}, {_clock(meter.seconds_left / workers)} left"


def _short(count: float) -> str:
    for size, prefix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= 0.9995 * size:
            return f"{count / size:.3g}{prefix}"
    return f"{count:.3g}"


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(min(max(seconds, 0), 1e13))))
