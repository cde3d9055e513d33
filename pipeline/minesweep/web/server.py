"""Listening for requests, and opening the browser."""

import ipaddress
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import suppress

import uvicorn

from minesweep.base.errors import InputError
from minesweep.web.app import create_app
from minesweep.web.sources import Source

_LOOPBACK = "127.0.0.1"
_USUAL_PORT = 8099  # fixed, so that bookmarks outlive the server


def serve(source: Source | None, host: str | None, port: int | None, open_browser: bool) -> None:
    """Serve the pages until the user presses Ctrl-C. With a `host`, every request needs a random token."""
    token = None if host is None else secrets.token_hex(16)
    with _listen(_LOOPBACK if host is None else host, port) as listener:
        app = create_app(source, token)
        address, *remarks = _directions(listener, token)
        print(f"Serving at {address} (Ctrl-C stops it)", *remarks, sep="\n", flush=True)
        if open_browser:  # in a thread, since a terminal's browser does not return until it is closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=1)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _directions(listener: socket.socket, token: str | None) -> Iterator[str]:
    """Yield the address to open on this machine, and then sentences on how to reach it from elsewhere."""
    host, port = listener.getsockname()[:2]
    is_everywhere = ipaddress.ip_address(host).is_unspecified
    if listener.family == socket.AF_INET6:
        host = "[::1]" if is_everywhere else f"[{host}]"
    elif is_everywhere:
        host = _LOOPBACK
    yield f"http://{host}:{port}/" + (f"{token}/" if token else "")
    if is_everywhere:
        yield f"From another machine, put this one's name in place of {host}."
    if token and (prefix := os.environ.get("JUPYTERHUB_SERVICE_PREFIX")):
        yield f"Through JupyterHub, add this to the hub's address: {prefix}proxy/{port}/{token}/"


def _listen(host: str, port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"--port {port} is no port. Give one from 0 to 65535.")
    if not host:
        raise InputError("--host is empty. Give an address of this machine, or 0.0.0.0 for all of them.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, _USUAL_PORT if port is None else port), family=family)
    except (OSError, TypeError) as error:
        if port is None:
            return _listen(host, 0)
        if port == 0 or isinstance(error, TypeError):
            raise InputError(
                f"cannot listen on {host!r}. Give --host an address of this machine, or 0.0.0.0 for all."
            ) from None
        raise InputError(f"cannot listen on port {port} of {host}: {error.strerror}. Give another.") from None
    # Connections inherit this. Without it, the body of each answer waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
