"""Ctrl-C and SIGTERM: the first asks the run to stop between two steps, the second stops it at once."""

import signal
import threading
from contextlib import suppress
from os import write
from types import FrameType
from typing import Any, Self

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interrupts:
    def __init__(self) -> None:
        self.requested = False
        self._earlier: dict[signal.Signals, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._earlier = {number: signal.getsignal(number) for number in _SIGNALS}
        self.claim()
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._earlier.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def claim(self) -> None:
        """Takes the signals, or takes them back: Ray's native code sets handlers as it starts and ends."""
        for number in self._earlier:
            signal.signal(number, self._handle)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self.requested:
            raise KeyboardInterrupt
        self.requested = True
        with suppress(OSError):  # not `print`, which the signal may have cut into
            write(2, b"\nStopping, to write the summary so far. Ctrl-C again stops at once.\n")
