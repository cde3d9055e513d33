"""Progress on stderr: in a terminal, a bar for each kind of experiment; elsewhere, an occasional line."""

import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from minesweep.runs.execute.scheduler import Meter

_BAR_SECONDS = 0.25
_LOG_SECONDS = 10.0


class ProgressBars:
    def __init__(self, meters: Mapping[str, Meter]) -> None:
        self.warnings: list[str] = []
        self._said: set[str] = set()
        self._meters = meters
        # Rich's bars need widgets in a notebook, whose kernel also passes itself off as a terminal.
        self._console = Console(stderr=True, highlight=False, force_jupyter=False)
        self._live = self._console.is_interactive and self._console.file.isatty()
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

    def say_once(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            self.say(line)

    def warn(self, line: str) -> None:
        """Print a warning once, and keep it for `minesweep status`."""
        if line not in self._said:
            self.warnings.append(line)
        self.say_once(line)

    def lines(self, workers: int) -> list[str]:
        """Return one line of progress for each kind of experiment that is under way."""
        return [self._line(kind, workers) for kind in self._began if kind not in self._ended]

    def begin(self, kind: str) -> None:
        self._began.setdefault(kind, time.monotonic())

    def update(self, workers: int) -> None:
        now = time.monotonic()
        if due := now >= self._next:
            self._next = now + (_BAR_SECONDS if self._live else _LOG_SECONDS)
        for kind in self._began:
            meter = self._meters[kind]
            if kind in self._ended or (meter.left and not due) or not meter.done:
                continue
            if not meter.left:
                self._ended.add(kind)
            if self._live:
                done, total, status = meter.done, meter.done + meter.left, self._status(kind, workers)
                self._bars.update(self._ids[kind], completed=done, total=total, status=status, refresh=True)
            else:
                self.say(self._line(kind, workers))

    def _line(self, kind: str, workers: int) -> str:
        meter = self._meters[kind]
        return (
            f"{kind}: {100 * meter.done // max(1, meter.done + meter.left)}%, {self._status(kind, workers)}"
        )

    def _status(self, kind: str, workers: int) -> str:
        meter, elapsed = self._meters[kind], time.monotonic() - self._began[kind]
        status = f"{short(meter.done)} {' and '.join(sorted(meter.units))}, {short(meter.done / elapsed)}/s"
        if not meter.left:
            return f"{status}, in {_clock(elapsed)}"
        if not workers:
            return f"{status}, waiting for a worker"
        return (
            status if meter.seconds_left is None else f"{status}, {_clock(meter.seconds_left / workers)} left"
        )


def short(count: float) -> str:
    for size, prefix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= 0.9995 * size:
            return f"{count / size:.3g}{prefix}"
    return f"{count:.3g}"


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(min(max(seconds, 0), 1e13))))
