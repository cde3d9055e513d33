"""`solver=chat`: a language model behind any server that speaks the OpenAI chat protocol."""

from minesweep.players.chat.identity import CLIENT_KEYS, NAME, chat_solver

__all__ = ["CLIENT_KEYS", "NAME", "chat_solver"]
