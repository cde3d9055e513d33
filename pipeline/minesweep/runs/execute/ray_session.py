"""Starting an embedded Ray that stays on loopback, or joining a cluster and shipping our code to it.

Every use of a name that is private to Ray is here or in `ray_probe`. They are why its version is pinned.
"""

import logging
import os
import secrets
import site
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ray
from ray._private import node, ray_constants, utils
from ray._raylet import AuthenticationTokenLoader, Config  # type: ignore[attr-defined]

import minesweep
import minesweep_engine
from minesweep.base.errors import MinesweepError

_PACKAGES = [Path(package.__path__[0]) for package in (minesweep, minesweep_engine)]
_OBJECT_STORE_BYTES = 512 << 20  # a merge holds 64 MB at most; Ray's default is a third of all memory
_TOKEN = secrets.token_hex(32)  # for embedded runs: it keeps other users of the machine out


@contextmanager
def ray_session(address: str, workers: int | None) -> Iterator[None]:
    """Start Ray if `address` is `local`, or join HOST:PORT. A Ray that is already running is kept."""
    if ray.is_initialized():
        yield
        return
    with ExitStack() as stack:
        # Workers put the driver's directory on their path, where a user's `random.py` would shadow Python's.
        empty = stack.enter_context(tempfile.TemporaryDirectory(prefix="minesweep-"))
        stack.enter_context(_quiet_driver())
        options = stack.enter_context(_embedded(workers)) if address == "local" else _shipping_our_code()
        stack.callback(ray.shutdown)
        try:
            with chdir(empty):
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except Exception as error:
            raise MinesweepError(_explain(address, error)) from None
        yield


@contextmanager
def _quiet_driver() -> Iterator[None]:
    """Turn off three of Ray's habits in the driver.

    Ray would take over SIGTERM, copy the working directory to each worker under `uv run`, and swap
    loopback for the LAN address, which it finds by a route lookup towards a public resolver.
    """
    with (
        patch.object(utils, "set_sigterm_handler"),
        patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
    ):
        yield


@contextmanager
def _embedded(workers: int | None) -> Iterator[dict[str, Any]]:
    """Give the options for a private Ray on this machine, and keep its dashboard process from starting.

    Even with no dashboard, that process asks the cloud metadata addresses where it is.
    """
    with ExitStack() as stack:
        stack.callback(_read_settings_again)
        stack.enter_context(patch.object(node.Node, "start_api_server", lambda *args, **kwargs: None))
        stack.enter_context(
            patch.dict(os.environ, PYTHONPATH=_python_path(), RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=_TOKEN)
        )
        _read_settings_again()
        yield {
            "num_cpus": workers or _allowed_cpus(),
            "include_dashboard": False,
            "object_store_memory": _OBJECT_STORE_BYTES,
        }


def _read_settings_again() -> None:
    """Make Ray read its authentication mode and token again. It keeps those that it found on import."""
    Config().initialize("")
    AuthenticationTokenLoader.instance().reset_cache()


def _allowed_cpus() -> int:
    """Count the CPUs that this process may use. Ray's own count ignores `taskset` and Slurm."""
    counts = [int(utils.get_num_cpus(override_docker_cpu_warning=True))]
    if hasattr(os, "sched_getaffinity"):
        counts.append(len(os.sched_getaffinity(0)))
    if (allocated := os.environ.get("SLURM_CPUS_ON_NODE", "")).isdecimal():  # not every site sets affinity
        counts.append(int(allocated))
    return max(1, min(counts))


def _python_path() -> str:
    """Build the path by which local workers import the same copy of the code as the driver."""
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    ours = [str(package.parent) for package in _PACKAGES if str(package.parent) not in installed]
    inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return os.pathsep.join(dict.fromkeys([*ours, *(str(Path(each).resolve()) for each in inherited)]))


def _shipping_our_code() -> dict[str, Any]:
    return {"runtime_env": {"py_modules": [str(path) for path in _PACKAGES], "excludes": ["__pycache__"]}}


def _explain(address: str, error: Exception) -> str:
    cause = " ".join(str(error).split()).rstrip(".")
    if address == "local":
        return f"Ray did not start: {cause}. With workers=0 the run needs no Ray."
    return (
        f"could not join the Ray cluster at {address}: {cause}. "
        "Run on one of its machines, with its versions of Python and Ray."
    )
