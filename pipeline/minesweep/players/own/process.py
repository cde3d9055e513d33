"""The process of a user's code: lines or pickled messages in and out, each under a deadline."""

import os
import pickle
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

LONGEST_LINE = 1 << 20  # bytes; opening every cell of a 255x255 board takes half of it
HEADER = 8  # bytes that give a message's length
_EXIT_SECONDS = 1.0  # to finish after closing a pipe


class SolverError(Exception):
    """The user's code gave no answer: it raised, crashed, stalled, or wrote something else."""

    def __init__(self, message: str, trace: str = "") -> None:
        super().__init__(message)
        self.trace = trace  # Python's traceback, if there is one


class StalledError(SolverError):
    pass


class Opened(NamedTuple):
    """An unprompted message from a Python solver's or measure's process, listing files newly opened."""

    files: list[tuple[str, Any]]  # each path, with its stamp if the code read it, or None if it wrote to it


class Process:
    def __init__(self, command: Sequence[str], directory: Path, stderr: IO[bytes] | None = None) -> None:
        self._child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            bufsize=0,
            cwd=directory if directory.is_dir() else None,  # another node need not have it
            env={**os.environ, "PYTHONHASHSEED": "0"},  # the order of a set must not vary between workers
            start_new_session=True,  # or Ctrl-C would reach the solver, and be stored as its crash
        )
        assert self._child.stdin
        assert self._child.stdout
        self._input, self._output = self._child.stdin, self._child.stdout
        os.set_blocking(self._input.fileno(), False)
        self._unread = bytearray()
        self.opened: list[tuple[str, Any]] = []  # from its `Opened` messages
        self.in_game = False  # a program has been told of a game, and not yet of its end

    @property
    def closed(self) -> bool:
        return self._input.closed

    def send(self, line: str | bytes, deadline: float) -> None:
        """Write a line of text, or raw bytes. Raises TimeoutError at `deadline`, on the monotonic clock."""
        data = memoryview(line if isinstance(line, bytes) else f"{line}\n".encode())
        while data:
            try:
                data = data[os.write(self._input.fileno(), data) :]
            except BlockingIOError:
                _wait(self._input, selectors.EVENT_WRITE, deadline)
            except BrokenPipeError:
                return  # `receive` reports it, after what the solver had still written

    def receive(self, deadline: float) -> str:
        """Read the next line that is not blank. Raises TimeoutError at `deadline`."""
        while True:
            while (end := self._unread.find(b"\n")) < 0:
                if len(self._unread) > LONGEST_LINE:
                    raise SolverError("garbled output: a line of more than 1 MB")
                self._read_more(deadline)
            line = self._unread[:end].decode("utf-8-sig", errors="replace").strip()
            del self._unread[: end + 1]
            if line:
                return line

    def receive_message(self, deadline: float) -> Any:
        """Read the next object that `hosting.Pipes.send` wrote. Raises TimeoutError at `deadline`."""
        while True:
            while len(self._unread) < (end := HEADER + int.from_bytes(self._unread[:HEADER])):
                self._read_more(deadline)
            message = pickle.loads(self._unread[HEADER:end])
            del self._unread[:end]
            if not isinstance(message, Opened):
                return message
            self.opened.extend(message.files)

    def cpu_seconds(self) -> float:
        """Return the CPU time of this process and of those that it has started, which share its session."""
        import psutil

        seconds = 0.0
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):  # it may have ended meanwhile
                if os.getsid(pid) == self._child.pid:
                    seconds += sum(psutil.Process(pid).cpu_times()[:4])
        return seconds

    def close(self, *, patient: bool = False) -> None:
        """Kill the process and any that it started. With `patient`, first give it a moment to exit."""
        if self.closed:
            return
        self._input.close()
        if patient:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(_EXIT_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        self._output.close()

    def _read_more(self, deadline: float) -> None:
        _wait(self._output, selectors.EVENT_READ, deadline)
        if not (data := os.read(self._output.fileno(), 1 << 16)):
            raise SolverError(self._how_it_ended())
        self._unread += data

    def _how_it_ended(self) -> str:
        try:
            status = self._child.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "crash: the solver closed its output"
        return (
            f"crash: the solver died of signal {-status}"
            if status < 0
            else f"crash: the solver exited with status {status}"
        )


@contextmanager
def time_limit(seconds: float, what: str) -> Iterator[float]:
    """Yield a deadline, and turn a TimeoutError into a `StalledError` whose message starts with `what`."""
    try:
        yield time.monotonic() + seconds
    except TimeoutError:
        raise StalledError(f"TimeoutError: {what} within the time limit of {seconds:g} s") from None


def _wait(pipe: IO[bytes], event: int, deadline: float) -> None:
    with selectors.PollSelector() as selector:
        selector.register(pipe, event)
        while (left := deadline - time.monotonic()) > 0:
            if selector.select(min(left, 3600)):  # poll takes no larger timeout than an int of milliseconds
                return
    raise TimeoutError
