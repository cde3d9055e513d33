"""Starting an embedded Ray that stays on loopback, or joining a cluster and shipping our code to it.

Every use of a name that is private to Ray is here, in `ray_probe` or in `ray_nodes`. They are why its version
is pinned.
"""

import json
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
from minesweep.base.cpus import allowed_cpus
from minesweep.base.errors import MinesweepError

_PACKAGES = [Path(package.__path__[0]) for package in (minesweep, minesweep_engine)]
_OBJECT_STORE_BYTES = 512 << 20  # a merge holds 64 MB at most; Ray's default is a third of all memory
# Some versions of Ray would hide a node's GPUs from a worker that asked for none.
_KEEP_GPUS_VISIBLE = {"RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0"}
_JOB_CONFIG = "RAY_JOB_CONFIG_JSON_ENV_VAR"  # set by `ray job submit`
_TOKEN = secrets.token_hex(32)  # for embedded runs: it keeps other users of the machine out


@contextmanager
def ray_session(address: str, cpus: int | None) -> Iterator[bool]:
    """Start Ray if `address` is `local`, or join HOST:PORT. Yield whether Ray was started here.

    A Ray that is already running is kept. `cpus` is the size of one that is started; by default, all.
    """
    if ray.is_initialized():
        yield False
        return
    with ExitStack() as stack:
        # Workers put the driver's directory on their path, where a user's `random.py` would shadow Python's.
        empty = stack.enter_context(tempfile.TemporaryDirectory(prefix="minesweep-"))
        stack.enter_context(_quiet_driver())
        options = stack.enter_context(_embedded(cpus) if address == "local" else _shipping_our_code())
        stack.callback(ray.shutdown)
        try:
            with chdir(empty):
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except Exception as error:
            raise MinesweepError(_explain(address, error)) from None
        yield address == "local"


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
def _embedded(cpus: int | None) -> Iterator[dict[str, Any]]:
    """Yield the `ray.init` options for a private Ray on this machine, with its dashboard process disabled.

    Even with no dashboard, that process asks the cloud metadata addresses where it is.
    """
    with ExitStack() as stack:
        stack.callback(_read_settings_again)
        for process in ("api_server", "monitor", "log_monitor"):  # the last two only cost time
            stack.enter_context(patch.object(node.Node, f"start_{process}", lambda *args, **kwargs: None))
        stack.enter_context(patch.dict(os.environ, _KEEP_GPUS_VISIBLE))
        stack.enter_context(
            patch.dict(os.environ, PYTHONPATH=_python_path(), RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=_TOKEN)
        )
        _read_settings_again()
        yield {
            "num_cpus": cpus or _allowed_cpus(),
            "include_dashboard": False,
            "object_store_memory": _OBJECT_STORE_BYTES,
        }


def _read_settings_again() -> None:
    """Make Ray read its authentication mode and token again. It keeps those that it found on import."""
    Config().initialize("")
    AuthenticationTokenLoader.instance().reset_cache()


def _allowed_cpus() -> int:
    """Count the CPUs to use. Ray's own count knows a container's share, but not `taskset` or Slurm."""
    return max(1, min(allowed_cpus(), int(utils.get_num_cpus(override_docker_cpu_warning=True))))


def _python_path() -> str:
    """Build the PYTHONPATH with which local workers import the same copy of the code as the driver."""
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    ours = [str(package.parent) for package in _PACKAGES if str(package.parent) not in installed]
    inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return os.pathsep.join(dict.fromkeys([*ours, *(str(Path(each).resolve()) for each in inherited)]))


@contextmanager
def _shipping_our_code() -> Iterator[dict[str, Any]]:
    """Yield the `ray.init` options that send our packages to the nodes, along with a submitted job's files.

    Ray refuses to join if the job and `ray.init` both set one field, so the job's fields are merged here.
    """
    job = json.loads(os.environ.get(_JOB_CONFIG) or "{}")
    theirs = job.pop("runtime_env", None) or {}
    runtime = theirs | {
        "py_modules": [*map(str, _PACKAGES), *theirs.get("py_modules", [])],
        "excludes": ["__pycache__"],  # a job's own were applied when its files were uploaded
        "env_vars": _KEEP_GPUS_VISIBLE | theirs.get("env_vars", {}),
    }
    with patch.dict(os.environ, {_JOB_CONFIG: json.dumps(job | {"runtime_env": {}})} if theirs else {}):
        yield {"runtime_env": runtime}


def _explain(address: str, error: Exception) -> str:
    cause = " ".join(str(error).split()).rstrip(".")
    if address == "local":
        return f"Ray did not start: {cause}. With workers=0 the run needs no Ray."
    return (
        f"could not join the Ray cluster at {address}: {cause}. "
        "Run on one of its machines, with its versions of Python and Ray."
    )
