"""The solver class of `solver=chat`, which turns a model's finished replies into moves."""

import json
from functools import cache
from typing import Any

from minesweep.boards.names import cell_name
from minesweep.boards.questions import answered_cell, question
from minesweep.boards.text import view_rows
from minesweep.players.chat.server import Reply, Server, ServerError
from minesweep.players.own.protocol import Fault, SolverAnswer, total_tokens
from minesweep_engine.game.rules import HIDDEN, Cell

_AGAIN = "{} Reply with one hidden cell, between <answer> and </answer>."


class Chat:
    """A solver that plays one game by asking `server`. Replies must come from `model`, unless it is None."""

    repeatable = False
    _waits_for_a_server = True

    def __init__(self, server: dict[str, Any], model: str | None, guesses_only: bool) -> None:
        self.guesses_only, self._model = guesses_only, model
        self._server = _shared_server(json.dumps(server))

    def choose(self, position: Any) -> SolverAnswer:
        """Ask the model for a move, and ask once more if the reply has no legal move.

        If the server fails, return an answer whose `fault` is set.
        """
        messages = [{"role": "user", "content": question(view_rows(position.view), position.mines)}]
        try:
            replies = [self._reply(messages)]
            cell, error, complaint = self._move_in(replies[0], position.view)
            if error:
                if complaint:
                    messages.append({"role": "assistant", "content": replies[0].text})
                    messages.append({"role": "user", "content": _AGAIN.format(complaint)})
                replies.append(self._reply(messages))
                cell, error, _ = self._move_in(replies[1], position.view)
        except ServerError as failure:
            return SolverAnswer(0, fault=Fault(str(failure)))
        tokens = total_tokens([reply.tokens for reply in replies])
        return SolverAnswer(0, [cell] if cell else [], error, tokens=tokens)

    def _reply(self, messages: list[dict[str, str]]) -> Reply:
        reply = self._server.reply(messages)
        if self._model not in (None, reply.model):
            raise ServerError(
                f"The server now answers with the model {reply.model}, and these games are {self._model}'s."
            )
        return reply

    def _move_in(self, reply: Reply, view: Any) -> tuple[Cell | None, str | None, str]:
        """Extract the move from a reply, as (cell, error for the log, complaint to send to the model).

        For a legal move the error is None, and otherwise the cell is. The complaint is empty for a legal
        move, and for a reply that is cut off or has no text.
        """
        if reply.is_cut_off:
            limit = (
                "max_completion_tokens" if "max_completion_tokens" in self._server.options else "max_tokens"
            )
            mend = f"Raise solver.chat.{limit}, or the server's context length"
            return None, f"unreadable answer: the reply was cut off at its token limit. {mend}", ""
        if (cell := answered_cell(reply.text)) is None:
            return None, "unreadable answer: it names no one cell", reply.text and "That names no one cell."
        is_on_board = cell[0] < view.shape[0] and cell[1] < view.shape[1]
        if is_on_board and view[cell] == HIDDEN:
            return cell, None, ""
        why = f"{cell_name(cell)} is {'already revealed' if is_on_board else 'off the board'}"
        return None, f"illegal move: {why}", f"{why}."


@cache
def _shared_server(settings: str) -> Server:
    return Server(**json.loads(settings))
