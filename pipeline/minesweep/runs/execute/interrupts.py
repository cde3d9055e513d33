"""Handling Ctrl-C and SIGTERM: the first signal asks the run to stop cleanly, and a second aborts it."""

import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any, Self

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_ECHO_SECONDS = 0.3  # wrappers such as `timeout` and `make` pass on a signal that the whole group got


class Interrupts:
    def __init__(self) -> None:
        self.requested = False
        self.say: Callable[[str], None] | None = None
        self._requested_at = 0.0
        self._earlier: dict[signal.Signals, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._earlier = {number: signal.getsignal(number) for number in _SIGNALS}
        self.install()
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._earlier.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def install(self) -> None:
        """Set the signal handlers. Call this again after Ray starts or ends, as its code replaces them."""
        for number in self._earlier:
            signal.signal(number, self._handle)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self.requested:
            if time.monotonic() - self._requested_at > _ECHO_SECONDS:
                raise KeyboardInterrupt
            return
        self.requested, self._requested_at = True, time.monotonic()
        if self.say:
            with suppress(OSError, RuntimeError):  # the signal may have cut into a write to the same stream
                self.say("Stopping, to write the summary so far. Ctrl-C again stops at once.")
