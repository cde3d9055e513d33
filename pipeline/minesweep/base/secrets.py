"""Keeping secrets out of the messages that are stored."""

from collections.abc import Mapping


def without_secrets(message: str, secrets: Mapping[str, str]) -> str:
    """Replace each key of `secrets` that occurs in the message by its value, a harmless placeholder."""
    for secret, stand_in in secrets.items():
        message = message.replace(secret, stand_in)
    return message
