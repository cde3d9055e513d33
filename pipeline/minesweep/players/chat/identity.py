"""Building the solver for `solver=chat` from its parameters, recording which model really answers."""

import sys
from collections.abc import Mapping
from contextlib import closing
from math import inf
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from minesweep.base.errors import InputError
from minesweep.base.wording import printable
from minesweep.boards.questions import PROMPT_VERSION, question
from minesweep.players.own.code import Launch, plain
from minesweep.players.own.identity import HOST, OwnSolver
from minesweep.players.own.protocol import Greeting

NAME = "chat"
IN_FLIGHT = 32  # requests of one worker
CLIENT_KEYS = ("base_url", "timeout", "extra_headers")  # they say how to reach a model, and not how it plays

_TIMEOUT = 600.0  # seconds for one request
_EASY_QUESTION = question(["1HH"], 1)  # so that a model which thinks is soon done


def chat_solver(params: Mapping[str, Any], batch: int, identifies: bool = True) -> OwnSolver:
    """Check the parameters and build the chat solver.

    If `identifies` is true, first ask the server which model answers.
    """
    options = _checked(plain(params))
    guesses_only, asked = options.pop("guesses_only"), str(options.pop("model"))
    server = {key: options.pop(key) for key in CLIENT_KEYS} | {"model": asked, "options": options}
    model = _answering_model(server) if identifies else asked
    order = {
        "target": "minesweep.players.chat.solver:Chat",
        "modules": (),
        "folders": [],
        "params": {"server": server, "model": model if identifies else None, "guesses_only": guesses_only},
    }
    stated = Greeting(guesses_only=guesses_only, repeatable=False)
    return OwnSolver(
        NAME,
        str(PROMPT_VERSION),
        {"guesses_only": guesses_only, "model": model, **options},
        Launch(Path.cwd(), host=HOST, order=order, stated=stated),
        move_seconds=inf,
        guesses_only=guesses_only,
        repeatable=False,
        is_chat=True,
        batch=min(batch, IN_FLIGHT),
        at_once=min(batch, IN_FLIGHT),
    )


def _checked(given: dict[str, Any]) -> dict[str, Any]:
    """Validate the chat parameters, and return them with defaults added and `extra_body` merged in."""
    for key in ("extra_body", "extra_headers"):
        if not isinstance(given.get(key) or {}, dict):
            raise InputError(f"solver.chat.{key}: give a mapping, as in '{{name: value}}'.")
    body = given.pop("extra_body", None) or {}
    if twice := sorted(body.keys() & {*given, *CLIENT_KEYS, "guesses_only"}):
        raise InputError(f"solver.chat.extra_body holds {twice[0]}. Give it only as solver.chat.{twice[0]}.")
    params = {"guesses_only": True, "timeout": _TIMEOUT, **given, **body}
    if "api_key" in params:
        raise InputError("solver.chat.api_key would be stored with the run. Set OPENAI_API_KEY instead.")
    for key, example in (("model", "NAME"), ("base_url", "http://127.0.0.1:8080/v1")):
        if not params.get(key):
            raise InputError(f"solver=chat needs a {key}. Add solver.chat.{key}={example}.")
    if not _is_web_address(str(params["base_url"])):
        raise InputError("solver.chat.base_url: give an address such as http://127.0.0.1:8080/v1.")
    if not isinstance(params["guesses_only"], bool):
        raise InputError("solver.chat.guesses_only: give true or false.")
    if type(params["timeout"]) not in (int, float) or params["timeout"] <= 0:
        raise InputError("solver.chat.timeout: give the seconds that one request may take, such as 1200.")
    if params.get("stream") or "messages" in params:
        raise InputError("solver=chat writes the messages and reads whole replies. Drop stream and messages.")
    headers = {name: str(value) for name, value in (params.get("extra_headers") or {}).items()}
    if not all(text.isascii() and text.isprintable() for pair in headers.items() for text in pair):
        raise InputError("solver.chat.extra_headers: HTTP allows only one line of ASCII in a header.")
    return params | {"extra_headers": headers}


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _answering_model(settings: dict[str, Any]) -> str:
    """Send the server one easy question, and return the model name in its reply.

    If no reply comes, return the requested name, so that a dry or finished run needs no server. No game can
    be stored under a wrong name, because every reply in a game is checked against this one.
    """
    from minesweep.players.chat.server import Server, ServerError

    asked: str = settings["model"]
    with closing(Server(**settings)) as server:
        try:
            model = server.reply([{"role": "user", "content": _EASY_QUESTION}], attempts=3).model
        except ServerError as error:
            print(printable(f"chat: could not ask which model answers. {error}"), file=sys.stderr)
            return asked
    if model != asked:
        print(
            printable(f"chat: {model} answers for {asked}, and the games are stored under that name."),
            file=sys.stderr,
        )
    return model
