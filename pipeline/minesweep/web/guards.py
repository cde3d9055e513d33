"""Keeping other sites and other people out.

Any page that the user has open can send requests to loopback, and a site's own name can be made to resolve
there. So by default the host must be a loopback name, and the origin must be this server.

With `--host`, the server cannot know the names that lead to it. Each request must then have a secret token
in its path. The pages use relative addresses, so they pass it on by themselves, behind any proxy. A query
would not do: JupyterHub takes `?token=` for its own.

In both cases a body must be JSON, which no other site can send without asking first.
"""

import re
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_MOST_MEGABYTES = 2
_MOST_MEGABYTES_OF_A_FILE = 34  # 25 MB, in base64
_FILE_ROUTES = ("/api/read", "/api/review/file")

_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, so that `ssh -L` works
_NO_TOKEN = (
    "this address lacks the server's token. Open the one that minesweep serve printed when it started."
)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # the path may hold the token
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # or a browser would mix the modules of two releases
}


def guarded(app: ASGIApp, token: str | None) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = None
        if scope["type"] == "http":
            answer = _take_token(scope, token) if token else _refuse_strangers(Headers(scope=scope))
            answer = answer or _refuse_body(scope)
        await (answer or app)(scope, receive, send_with_headers)

    return guard


def error_response(status: int, message: str, cells: object = ()) -> JSONResponse:
    # A message may quote the request, whose JSON can hold text that UTF-8 cannot.
    return JSONResponse({"error": message.encode(errors="replace").decode(), "cells": cells}, status)


def _take_token(scope: Scope, token: str) -> Response | None:
    """Strip the token, and any proxy prefix before it, from the request's path.

    Return None if the request may go on, a redirect if the final slash is missing, or a 403 response.
    """
    parts = scope["path"].split("/")
    for place, part in enumerate(parts, 1):
        if compare_digest(part.encode(), token.encode()):
            scope["path"] = "/" + "/".join(parts[place:])
            return None if parts[place:] else RedirectResponse(f"{token}/")
    return error_response(403, _NO_TOKEN)


def _refuse_strangers(headers: Headers) -> Response | None:
    host = headers.get("host", "").lower()
    if not _LOOPBACK_HOST.fullmatch(host):
        return error_response(403, "this server answers only as 127.0.0.1 or localhost, unless given --host.")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return error_response(403, "this server answers only its own pages.")
    return None


def _refuse_body(scope: Scope) -> Response | None:
    if scope["method"] != "POST":
        return None
    headers = Headers(scope=scope)
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        return error_response(415, "send the body as JSON, with Content-Type: application/json.")
    if "content-length" not in headers or "transfer-encoding" in headers:
        return error_response(411, "give the body's size in Content-Length.")
    most = _MOST_MEGABYTES_OF_A_FILE if scope["path"] in _FILE_ROUTES else _MOST_MEGABYTES
    if int(headers["content-length"]) > most * 10**6:
        return error_response(413, f"the request is past the limit of {most} MB. Send one board.")
    return None
