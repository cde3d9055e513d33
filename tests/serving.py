"""A server of our own, and a browser that can reach nothing else."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",  # or it is imitated on the CPU
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


@contextmanager
def served(*arguments, **options):
    """The process of `minesweep serve`, with its `address`."""
    command = [
        sys.executable,
        "-P",
        "-m",
        "minesweep",
        "serve",
        "--no-open",
        "--port",
        "0",
        *map(str, arguments),
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True, **options
    ) as server:
        try:
            server.address = re.search(r"http\S+", server.stdout.readline())[0]
            yield server
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
