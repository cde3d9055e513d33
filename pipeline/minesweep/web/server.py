"""Listening on loopback, and opening the browser."""

import socket
import threading
import webbrowser
from contextlib import suppress

import uvicorn

from minesweep.base.errors import InputError
from minesweep.dataset.sources import open_store
from minesweep.web.app import create_app

_LOOPBACK = "127.0.0.1"
_USUAL_PORT = 8099  # fixed, so that bookmarks outlive the server


def serve(source: str | None, port: int | None, open_browser: bool) -> None:
    """Serve the pages until the user presses Ctrl-C."""
    if source is not None:
        open_store(source)  # so that a bad one is refused at once
    with _listen(port) as listener:
        app = create_app(source)
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        print(f"Serving at {address} (Ctrl-C stops it)", flush=True)
        if open_browser:  # in a thread, since a terminal's browser does not return until it is closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=1)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"--port {port} is no port. Give one from 0 to 65535.")
    try:
        listener = socket.create_server((_LOOPBACK, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise InputError(f"cannot listen on port {port}: {error.strerror}. Give --port another.") from None
    # Connections inherit this. Without it, the body of each answer waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
