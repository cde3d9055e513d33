"""The Ray actor that is one worker on a cluster.

This module imports only Ray, so a worker starts even on a node that lacks a dependency, and a later call can
report which one is missing.
"""

import os
from collections.abc import Callable, Mapping
from typing import Any

import ray

IDLE_SECONDS = 10.0  # before an idle worker is ended, so that an autoscaler can remove its node


class Worker:
    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        os.environ.update(environment or {})  # for the users' code that it starts

    def call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        return function(argument)


def node_id(_: None) -> str:
    return ray.get_runtime_context().get_node_id()
