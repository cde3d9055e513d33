"""`solver=chat`: a language model behind any server that speaks the OpenAI chat protocol."""

import os
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from minesweep.base.errors import InputError
from minesweep.boards.names import cell_name
from minesweep.boards.questions import PROMPT_VERSION, answered_cell, question
from minesweep.boards.text import view_rows
from minesweep.players.own.code import Code, Launch, plain
from minesweep.players.own.identity import HOST, OwnSolver, tried_out
from minesweep.players.own.protocol import SolverAnswer
from minesweep_engine.game.rules import HIDDEN

NAME = "chat"
IN_FLIGHT = 32  # requests of one worker

_TIMEOUT = 600.0  # seconds for one request. The client retries it, and waits as `Retry-After` asks
_CLIENT_RETRIES = 3
_NO_KEY = "none"  # a local server needs none, but the client insists
_AGAIN = "{} Reply with one hidden cell, between <answer> and </answer>."


def chat_solver(params: dict[str, Any], batch: int) -> OwnSolver:
    if not find_spec("openai"):
        raise InputError(
            "solver=chat needs the OpenAI client. In a clone of minesweep: pip install '.[chat]'"
        )
    if "api_key" in params:
        raise InputError("solver.chat.api_key would be stored with the run. Set OPENAI_API_KEY instead.")
    for key, example in (("model", "NAME"), ("base_url", "http://127.0.0.1:8080/v1")):
        if not params.get(key):
            raise InputError(f"solver=chat needs a {key}. Add solver.chat.{key}={example}.")
    if not isinstance(params.get("guesses_only", True), bool):
        raise InputError("solver.chat.guesses_only: give true or false.")
    order = {"target": f"{__name__}:Chat", "modules": (), "folders": []}
    params = plain({"guesses_only": True, **params})
    code = Code(NAME, str(PROMPT_VERSION), params, Launch(Path.cwd(), host=HOST, order=order))
    solver, in_flight = tried_out(code, float("inf")), min(batch, IN_FLIGHT)
    # What the client reads as it starts, such as certificates, does not decide the model's play.
    launch = replace(solver.launch, fixed=())
    return replace(
        solver, version=code.version, launch=launch, counts_tokens=True, batch=in_flight, at_once=in_flight
    )


class Chat:
    """Any further parameter, such as `temperature` or `max_tokens`, goes into each request as it is."""

    repeatable = False
    _waits_for_a_server = True

    def __init__(self, model: object, base_url: str, guesses_only: bool, **options: Any) -> None:
        self.guesses_only, self._model, self._options = guesses_only, str(model), options
        self._client = _client(base_url)
        self._unusable: list[dict[str, str]] = []  # the first reply to this view, and what was said to it
        self._tokens = 0, 0

    def choose(self, position: Any) -> SolverAnswer:
        asked = {"role": "user", "content": question(view_rows(position.view), position.mines)}
        while True:
            reply = self._reply([asked, *self._unusable])
            cell = answered_cell(reply)
            error, complaint = _objection(cell, position.view)
            if not error or self._unusable:
                tokens, self._tokens, self._unusable = self._tokens, (0, 0), []
                return SolverAnswer(0, [cell] if cell and not error else [], error, tokens=tokens)
            self._unusable = [
                {"role": "assistant", "content": reply},
                {"role": "user", "content": _AGAIN.format(complaint)},
            ]

    def _reply(self, messages: list[dict[str, str]]) -> str:
        try:
            done = self._client.chat.completions.create(
                model=self._model, messages=messages, extra_body=self._options
            )
        except Exception as error:
            key = self._client.api_key
            # A server may quote the key that it refuses.
            if key in str(error) and key != _NO_KEY:
                raise PermissionError(str(error).replace(key, "<key>")) from None
            raise
        if usage := done.usage:
            self._tokens = (
                self._tokens[0] + (usage.prompt_tokens or 0),
                self._tokens[1] + (usage.completion_tokens or 0),
            )
        return str(done.choices[0].message.content or "")


def _objection(cell: tuple[int, int] | None, view: Any) -> tuple[str | None, str]:
    """Return the error that an answer is, if any, and the sentence that tells the model so."""
    if cell is None:
        return "unreadable answer: it names no one cell", "That names no one cell."
    is_on_board = cell[0] < view.shape[0] and cell[1] < view.shape[1]
    if is_on_board and view[cell] == HIDDEN:
        return None, ""
    why = f"{cell_name(cell)} is {'already revealed' if is_on_board else 'off the board'}"
    return f"illegal move: {why}", f"{why}."


@cache
def _client(base_url: str) -> Any:
    import openai

    key = os.environ.get("OPENAI_API_KEY") or _NO_KEY
    return openai.OpenAI(base_url=base_url, api_key=key, timeout=_TIMEOUT, max_retries=_CLIENT_RETRIES)
