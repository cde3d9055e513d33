"""An embedded run listens on loopback only and contacts nothing.

The run gets a machine with a network card and a default route, which is what tempts Ray. The cable
ends at a second, empty machine. Any packet to anywhere else would show on the card's counter.
"""

import ipaddress
import sys
from pathlib import Path

import pytest

import minesweep
from namespaces import connect, machine
from runs import assert_same_results, started, wait_until

OURS, GATEWAY = "10.77.0.1", "10.77.0.2"
SWEEP = ["experiment=density", "density=10%,20%", "solver=safest,best", "board=8x8", "trials=500"]
# A default run that finds Ray worth its start as soon as it has timed its first games.
HANDING_OVER = """
from minesweep.cli.main import program
from minesweep.runs.execute import workforce

workforce.RAY_START_SECONDS, workforce._MOST_THREADS, workforce.allowed_cpus = 1e-3, 2, lambda: 64
program()
"""


@pytest.fixture
def host(tmp_path):
    with machine(tmp_path / "host.log") as host, machine(tmp_path / "gateway.log") as gateway:
        connect(host, gateway, (OURS, GATEWAY))
        host.run("ip", "route", "add", "default", "via", GATEWAY)
        yield host


def packets_sent(host):
    card = next(line for line in host.read("net/dev").splitlines() if "eth0:" in line)
    return int(card.partition(":")[2].split()[9])


def addresses_in_use(host):
    """The local address of every socket, and the remote one of every connection."""
    found = set()
    for table in ("tcp", "tcp6", "udp", "udp6"):
        if Path("/proc/net", table).exists():
            for line in host.read(f"net/{table}").splitlines()[1:]:
                local, remote = (_address(end) for end in line.split()[1:3])
                found |= {local} if remote.is_unspecified else {local, remote}
    return found


def _address(end):
    digits = end.partition(":")[0]
    words = (int(digits[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(digits), 8))
    address = ipaddress.ip_address(b"".join(words))
    return getattr(address, "ipv4_mapped", None) or address


def watch(host, command, log, cwd="/"):
    seen = set()
    with started(host.command(*command, cwd=cwd), log) as process:
        wait_until(lambda: seen.update(addresses_in_use(host)) or process.poll() is not None)
    assert process.returncode == 0, log.read_text()
    return seen


def test_embedded_ray_stays_on_loopback_and_gives_the_rows_of_one_process(host, tmp_path):
    work = tmp_path / "work"
    work.mkdir()
    for name in ("engine", "pipeline", "random", "minesweep"):  # a user's own files must shadow nothing
        (work / f"{name}.py").write_text("raise SystemExit('shadowed')")

    seen = watch(
        host, [sys.executable, "-P", "-c", HANDING_OVER, "run", *SWEEP], tmp_path / "run.log", cwd=work
    )

    assert seen, "Ray opened no socket, so this proves nothing"
    assert {address for address in seen if not address.is_loopback} == set()
    assert packets_sent(host) == 0
    alone = minesweep.run(*SWEEP, "workers=0", f"out={tmp_path / 'alone'}")
    assert_same_results(work / "outputs" / "density", alone.path)


def test_a_small_run_starts_no_ray(host, tmp_path):
    small = "experiment=games", "board=beginner", "solver=safest", "trials=100"
    program = (
        f"import sys, minesweep.runs.runner as runner; runner._write_report = bool; runner.run(*{small})"
    )
    check = "sys.exit('ray' in sys.modules)"
    assert watch(host, [sys.executable, "-c", f"{program}; {check}"], tmp_path / "log", cwd=tmp_path) == set()


def test_the_watch_sees_a_program_that_leaves_loopback(host, tmp_path):
    program = (
        "import socket, time; s = socket.socket(type=socket.SOCK_DGRAM); "
        f"s.connect(('{GATEWAY}', 9)); s.send(b'x'); time.sleep(1)"
    )
    seen = watch(host, [sys.executable, "-c", program], tmp_path / "program.log")
    assert {OURS, GATEWAY} <= {str(address) for address in seen}
    assert packets_sent(host) > 0
