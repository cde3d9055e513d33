"""The process behind one CPU of a cluster. It imports nothing, so it starts even on a node that lacks a
dependency, and the first call can say which."""

from collections.abc import Callable
from typing import Any


class Worker:
    def call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        return function(argument)
