"""What every request's body has in common."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from minesweep.base.errors import InputError
from minesweep_engine.game.rules import HIDDEN, MAX_SIDE


class Body(BaseModel):
    """The JSON body of a request. Types are strict, so a board is always text and never a path to open."""

    model_config = ConfigDict(strict=True, extra="forbid", val_json_bytes="base64")


def _rectangular(rows: list[str]) -> list[str]:
    if len(set(map(len, rows))) > 1:
        raise ValueError("its rows differ in length")
    return rows


_SIDE = Field(min_length=1, max_length=MAX_SIDE)
ViewRows = Annotated[
    list[Annotated[str, _SIDE, Field(pattern="^[0-8HF]+$")]], _SIDE, AfterValidator(_rectangular)
]
LayoutRows = Annotated[
    list[Annotated[str, _SIDE, Field(pattern="^[.*]+$")]], _SIDE, AfterValidator(_rectangular)
]


def view_of(rows: list[str]) -> NDArray[np.int8]:
    """Read the pages' notation, in which a digit is an open cell, H a hidden one and F a flag."""
    return np.array([[int(cell) if cell.isdigit() else HIDDEN for cell in row] for row in rows], np.int8)


def refusal(error: ValidationError) -> InputError:
    fault = error.errors()[0]
    return InputError(f"{fault['loc'][0] if fault['loc'] else 'the body'}: {fault['msg']}.")
