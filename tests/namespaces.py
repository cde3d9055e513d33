"""Machines made of Linux namespaces, so that a test's Ray can reach nothing but the test's own hosts."""

import os
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import psutil
import pytest

from runs import started, wait_until

_UNSHARE = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]


@cache
def _obstacle():
    if missing := [tool for tool in ("unshare", "nsenter", "ip") if not shutil.which(tool)]:
        return f"{', '.join(missing)} not installed"
    attempt = subprocess.run([*_UNSHARE, "ip", "link", "add", "type", "veth"], capture_output=True, text=True)
    return f"they need root ({attempt.stderr.strip()})" if attempt.returncode else None


def require_namespaces():
    """Skips where they are not allowed. In CI that is a failure: these tests must run there."""
    if obstacle := _obstacle():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no network namespaces: {obstacle}")


def offline(*words):
    """The command with a network of its own, which is only loopback. No other test's Ray shares its ports."""
    require_namespaces()
    return ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *words]


def node_environment():
    """What a new cluster's nodes need: a token of their own, and no look-ups of the outside world."""
    return {
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
    }


class Machine:
    """Its own network, mounts and processes. Killing its first process ends all the others."""

    def __init__(self, first):
        self.first = first

    def command(self, *words, cwd="/"):
        return [
            "nsenter",
            f"--target={self.first.pid}",
            "--net",
            "--mount",
            "--pid",
            "env",
            "-C",
            cwd,
            *words,
        ]

    def run(self, *words):
        command = [str(word) for word in self.command(*words)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def ray(self, address, *words):
        program = Path(__file__).with_name("offline_ray.py")
        return self.command(f"NODE={address}", "PYTHONPATH=", sys.executable, "-P", program, *words)

    def ray_node(self, address, log, *options, env=None):
        fixed = "--block", f"--node-ip-address={address}", "--object-store-memory=100000000"
        return started(self.ray(address, "start", *fixed, *options), log, env=env or {})

    def hide(self, folder):
        self.run("mount", "-t", "tmpfs", "none", folder)

    def read(self, proc_file):
        return Path(f"/proc/{self.first.pid}/{proc_file}").read_text()

    def unroutable(self):
        """How often it has tried to reach an address outside the test's network."""
        names, counts = (line.split() for line in self.read("net/snmp").splitlines()[:2])
        return int(counts[names.index("OutNoRoutes")])

    def kill(self):
        self.first.kill()


@contextmanager
def machine(log):
    require_namespaces()
    with started([*_UNSHARE, "sh", "-c", "ip link set lo up; echo up; sleep 900 & wait"], log) as process:
        wait_until(lambda: "up" in log.read_text(), process)
        yield Machine(psutil.Process(process.pid).children()[0])


def connect(one, other, addresses):
    """A cable between two machines."""
    one.run("sh", "-c", "echo 1 > /proc/sys/net/ipv6/conf/default/disable_ipv6 || true")
    ends = [f"name eth0 netns {each.first.pid}" for each in (one, other)]
    command = f"ip link add {ends[0]} type veth peer {ends[1]}".split()
    subprocess.run(["unshare", "--net", *command], check=True)
    for each, address in zip((one, other), addresses, strict=True):
        each.run("sh", "-c", f"ip address add {address}/24 dev eth0 && ip link set eth0 up")
        # The cable vanishes with the machine at its other end. The address must not.
        each.run("ip", "address", "add", f"{address}/32", "dev", "lo")
        # Python's HTTP servers look up their own address, which would go to a name server.
        names = f"(cat /etc/hosts; echo {address} machine) > $f"
        each.run("sh", "-c", f"f=$(mktemp) && {names} && mount --bind $f /etc/hosts && rm $f")
