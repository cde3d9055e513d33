"""Finding out quickly whether a cluster answers.

Ray retries a dead address for minutes, in native code that nothing interrupts. So the question is put
by a child process, which can be ended: this module, run as a script.
"""

import os
import socket
import subprocess
import sys

from minesweep.base.errors import MinesweepError

_SECONDS = 20
_CONNECT_SECONDS = 5


def reach(cluster: str) -> str:
    """Check that a cluster (HOST:PORT or `auto`) answers and accepts our token, and return its address."""
    try:
        command = [sys.executable, "-P", "-m", __name__, cluster]
        path = os.pathsep.join(filter(None, sys.path))
        environment = os.environ | {"PYTHONPATH": path, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        child = subprocess.run(command, capture_output=True, text=True, timeout=_SECONDS, env=environment)
        answer = (child.stdout.strip() or child.stderr.strip() or "no answer").splitlines()[-1]
        if child.returncode == 0:
            return answer
    except subprocess.TimeoutExpired:
        answer = f"no Ray head answered in {_SECONDS} s"
    raise MinesweepError(
        f"cannot reach cluster={cluster}: {answer}. Check it with `ray status`, or use cluster=local."
    )


def _ask(cluster: str) -> tuple[bool, str]:
    address = cluster
    try:
        if cluster == "auto":
            from ray._private.services import canonicalize_bootstrap_address

            address = str(canonicalize_bootstrap_address("auto"))
    except (ConnectionError, ValueError):
        return False, "no Ray cluster is running on this machine, and RAY_ADDRESS gives no HOST:PORT"
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        return False, f"nothing answers at {address} ({getattr(error, 'strerror', None) or error})"

    from ray._raylet import GcsClient  # type: ignore[attr-defined]
    from ray.exceptions import AuthenticationError

    try:
        GcsClient(address=address).get_all_node_info(timeout=_CONNECT_SECONDS)
    except AuthenticationError:
        return False, "it refuses our token. Set RAY_AUTH_TOKEN or RAY_AUTH_TOKEN_PATH to the cluster's"
    return True, address


if __name__ == "__main__":
    reached, answer = _ask(sys.argv[1])
    print(answer)
    sys.exit(0 if reached else 1)
