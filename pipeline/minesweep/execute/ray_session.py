"""Starting an embedded Ray that stays on loopback, or joining a cluster and shipping our code to it."""

import logging
import os
import site
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ray
from ray._private import node, ray_constants, utils

import minesweep
import minesweep_engine
from minesweep.errors import MinesweepError

_PACKAGES = [Path(package.__path__[0]) for package in (minesweep, minesweep_engine)]
_OBJECT_STORE_BYTES = 512 << 20  # a task's result is 32 MB at most; Ray's default is a third of all memory


@contextmanager
def ray_session(address: str, workers: int | None) -> Iterator[None]:
    """`address` is `local`, or HOST:PORT. A Ray that the calling program has started is used as it is."""
    if ray.is_initialized():
        yield
        return
    with ExitStack() as stack:
        # Workers put the driver's directory on their path, where a user's `random.py` would shadow the real one.
        empty = stack.enter_context(tempfile.TemporaryDirectory(prefix="minesweep-"))
        stack.enter_context(_leaving_our_process_alone())
        options = stack.enter_context(_on_loopback(workers)) if address == "local" else _shipping_our_code()
        stack.callback(ray.shutdown)
        try:
            with chdir(empty):
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except Exception as error:
            raise MinesweepError(_explain(address, error)) from None
        yield


@contextmanager
def _leaving_our_process_alone() -> Iterator[None]:
    """Ray would take over SIGTERM, and under `uv run` would copy the working directory to each worker."""
    with (
        patch.object(utils, "set_sigterm_handler"),
        patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"),
    ):
        yield


@contextmanager
def _on_loopback(workers: int | None) -> Iterator[dict[str, Any]]:
    """By default Ray listens on the machine's LAN address, which it finds by a route lookup, and starts a
    dashboard process that asks the cloud metadata addresses where it is, dashboard or not. No option
    stops either. These names are private to Ray, which is why its version is pinned."""
    with (
        patch.object(node.Node, "start_api_server", lambda *args, **kwargs: None),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", PYTHONPATH=_python_path()),
    ):
        yield {"num_cpus": workers, "include_dashboard": False, "object_store_memory": _OBJECT_STORE_BYTES}


def _python_path() -> str:
    """Lets local workers import this very copy of the code, however the driver came by it."""
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    ours = [str(package.parent) for package in _PACKAGES if str(package.parent) not in installed]
    inherited = [
        str(Path(each).resolve()) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each
    ]
    return os.pathsep.join(dict.fromkeys([*ours, *inherited]))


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
