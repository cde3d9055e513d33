"""Keeping secrets out of the messages that are stored."""

from collections.abc import Mapping


def without_secrets(message: str, secrets: Mapping[str, str]) -> str:
    """Replace each of `secrets` in a message by its stand-in."""
    for secret, stand_in in secrets.items():
        message = message.replace(secret, stand_in)
    return message
