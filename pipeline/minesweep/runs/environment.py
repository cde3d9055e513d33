"""Keeping parameter values that came from `${oc.env:...}` out of the run folder's files.

Such a parameter is stored as a stand-in, `<env NAME DIGEST>`. The digest is made with the run folder's secret
key, so it tells values apart without revealing them. The user's code still gets the true value, and the
point's id is still computed from the true value.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.runs.plan.config import Config
from minesweep.runs.store.code_labels import code_of
from minesweep.runs.store.keys import keyed_digest, own_keys

_STAND_IN = re.compile(r"<env \S+ [0-9a-f]{8}>")
_SHORTEST_SECRET = 4  # characters. Replacing a shorter value would only garble an error's message


@dataclass(frozen=True)
class Environment:
    """The environment variables that a config read for the parameters of the user's solvers and measures."""

    variables: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[str, str] = field(default_factory=dict)  # the variables in a parameter, by `_spelled`

    @classmethod
    def of(cls, config: Config) -> Self:
        variables, names = dict[str, str](), {}
        for case in (case for _, cases in config.parts.values() for case in cases):
            for param, (_, read) in case.secret.items():
                variables |= read
                names[_spelled(param, case.params[param])] = ",".join(sorted(read))
        return cls(variables, names)

    def stand_ins(self, root: Path) -> dict[str, str]:
        """Map each variable's value to what the run folder `root` stores in its place."""
        return {text: _stand_in(name, text, own_keys(root)[0]) for name, text in self.variables.items()}

    def conceal(self, asked: Sequence[Request], root: Path) -> Sequence[Request]:
        """Return the requests with stand-ins for the parameters read from the environment. Ids are kept."""
        if not self.variables:
            return asked
        key, stand_ins = own_keys(root)[0], self.stand_ins(root)
        longest_first = sorted(stand_ins, key=len, reverse=True)
        secrets = {text: stand_ins[text] for text in longest_first if len(text) >= _SHORTEST_SECRET}
        return [
            replace(at, point=replace(self._concealed(at.point, key), secrets=secrets))
            if at.point.own_code
            else at
            for at in asked
        ]

    def _concealed(self, point: Point, key: str) -> Point:
        params = json.loads(point.params)
        stand_ins = {
            param: _stand_in(self.names[_spelled(param, value)], value, key)
            for param, value in params.items()
            if _spelled(param, value) in self.names
        }
        if not stand_ins:
            return point
        column = {f"{code_of(point).group}_params": json.dumps(params | stand_ins, sort_keys=True)}
        return replace(point, columns={**point.columns, **column}, true_params=point.params)


def is_concealed(value: object) -> bool:
    return isinstance(value, str) and bool(_STAND_IN.fullmatch(value))


def _stand_in(name: str, value: Any, key: str) -> str:
    return f"<env {name} {keyed_digest(key, json.dumps(value, sort_keys=True), 8)}>"


def _spelled(param: str, value: Any) -> str:
    return json.dumps([param, value], sort_keys=True, default=str)
