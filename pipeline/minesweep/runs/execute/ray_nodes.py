"""The resources of a Ray cluster's nodes, and whether any present or future node can hold a worker."""

import json
import time
from collections.abc import Callable, Mapping
from typing import Any

import ray
from ray._private import ray_constants, state
from ray.experimental import internal_kv

from minesweep.base.errors import InputError
from minesweep.model.resources import Resources

JOIN_SECONDS = 30.0  # how long to wait for a large enough node, since nodes may still be starting
PATIENCE_SECONDS = 20  # how long to wait for a worker before saying so


def live_nodes() -> dict[str, Any]:
    return {node["NodeID"]: node for node in ray.nodes() if node["Alive"]}  # type: ignore[no-untyped-call]


def node_name(node: str) -> str:
    found = live_nodes().get(node)
    return f"{found['NodeManagerHostname']} at {found['NodeManagerAddress']}" if found else "a node"


def actor_options(resources: Resources) -> dict[str, Any]:
    return {"num_cpus": resources.cpus, "num_gpus": resources.gpus, "memory": resources.memory or None}


def waiting_for(resources: Resources) -> str:
    return f"Waiting for the cluster to have {resources} free."


class FitCheck:
    """Refuses a request for resources that no node has, and that no autoscaler can provide."""

    def __init__(self, resources: Resources, can_grow: bool, say: Callable[[str], None]) -> None:
        """Start the time allowed for a large enough node to join.

        `can_grow` is False for a Ray that the run itself started, which never gains a node.
        """
        self.resources, self._can_grow, self._say = resources, can_grow, say
        self._is_met = False  # once it is, the run waits for nodes as they come and go
        self._has_told = False
        self._deadline = time.monotonic() + JOIN_SECONDS

    def check(self) -> None:
        """Raise `InputError` once it is clear that no worker will ever be placed."""
        if self._is_met:
            return
        nodes = [*(node["Resources"] for node in live_nodes().values()), *_autoscalers_node_types()]
        self._is_met = any(map(self.resources.fit_in, nodes))
        if self._is_met or _is_launching():
            self._deadline = time.monotonic() + JOIN_SECONDS
        elif self._can_grow and time.monotonic() < self._deadline:
            if not self._has_told:
                self._say(f"No node has {self.resources}. Waiting {JOIN_SECONDS:.0f} s for one to join.")
            self._has_told = True
        else:
            kinds = "; ".join(sorted(set(map(_describe, nodes))))
            raise InputError(
                f"each worker asks for {self.resources}, and no node has that much. The nodes have: "
                f"{kinds}. Lower gpus_per_worker, cpus_per_worker or memory_per_worker, or add a larger node."
            )


def _describe(node: Mapping[str, float]) -> str:
    gpus, cpus, memory = (node.get(name, 0) for name in ("GPU", "CPU", "memory"))
    return f"{'' if gpus else 'no GPU, '}{Resources(gpus, int(cpus), int(memory))}"


def _autoscalers_node_types() -> list[dict[str, float]]:
    """List the resources of each type of node that version 2 of Ray's autoscaler may add."""
    config = state.state.get_cluster_config()
    groups = config.node_group_configs if config else []
    return [dict(group.resources) for group in groups if group.max_count]


def _is_launching() -> bool:
    """Tell whether version 1 of the autoscaler, which does not list its types of node, is adding one."""
    status = internal_kv._internal_kv_get(ray_constants.DEBUG_AUTOSCALING_STATUS)
    report = json.loads(status or "{}").get("autoscaler_report", {})
    return bool(report.get("pending_nodes") or any(report.get("pending_launches", {}).values()))
