"""The list of what may leave the machine. Of a user's code, that is only what this module lets through.

    its name and version                yes, but a hash of a program's arguments is replaced by a keyed one
    a number or a boolean parameter     yes, unless its name suggests a secret
    any other parameter                 only if its owner shares it; a mapping's keys go with its values
    a value from ${oc.env:...}          never
    an error                            its kind, and never its message

Commands and configs quote parameters too, so the same rules apply to them.
"""

import hashlib
import json
import re
import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from minesweep.kinds import KINDS
from minesweep.model.axes import CODE_KEYS
from minesweep.model.point import Point
from minesweep.players.own.code import ARGUMENTS_DIGEST
from minesweep.players.player import default_parameters, unversioned
from minesweep.runs.environment import is_concealed
from minesweep.runs.plan.overrides import is_parameter, without_programs
from minesweep.runs.plan.yaml_files import dump, load, map_leaves
from minesweep.runs.store.code_labels import code_of
from minesweep.runs.store.keys import keyed_digest
from minesweep.runs.store.manifest import RunRecord
from minesweep_engine.solvers.registry import BUILT_IN

WITHHELD = "<withheld>"

_STAND_IN = re.compile(r"<withheld( [0-9a-f]+)?>")
_SECRET_NAME = re.compile(
    r"secret|passw|passphrase|passcode|credential|api_?key|token(?!s|iz)|(?<![a-z])(key|pass|pwd?|pin|auth|otp)(?![a-z])"
)
_ERROR_KIND = re.compile(
    r"(illegal move|garbled output|gave up|crash|unreadable answer|[A-Z_]\w{0,59})(:.*)?", re.DOTALL
)
# In `solver.pkg.module:Class.headers.Cookie`, all up to the parameter `headers`.
_UP_TO_PARAMETER = re.compile(rf"(?:.*?[.+~])??(?:{'|'.join(CODE_KEYS)})\.(?:[^:]*:)?[^.]*\.[^.]*")
_PLAIN_KEYS = {
    "experiment",
    "--games",
    "--against",
    "--rollouts",
    *(axis for kind in KINDS.values() for axis in kind.axes),
}


@dataclass(frozen=True)
class Rules:
    shared: Collection[str]  # each is PARAM, or GROUP.NAME.PARAM
    from_environment: Collection[str]  # values of variables, which only run folders of formats 1 and 2 hold

    def columns(self, point: Point, key: str) -> Mapping[str, Any]:
        """Return a point's columns with each private parameter replaced by `<withheld DIGEST>`.

        The digest is made with the secret `key`, so it tells values apart without revealing them.
        """
        if not point.has_own_code:
            return point.columns
        group, code, version = code_of(point)
        params, public = json.loads(point.params), {}
        for name, value in params.items():
            digest = keyed_digest(key, json.dumps([name, value], sort_keys=True), 8)
            shown = json.dumps(self._value(f"{group}.{code}.{name}", value))
            public[name] = json.loads(shown.replace(WITHHELD, f"<withheld {digest}>"))
        version = ARGUMENTS_DIGEST.sub(lambda plain: f"k{keyed_digest(key, plain[0], 11)}", version)
        text = point.params if public == params else json.dumps(public, sort_keys=True)
        return {**point.columns, f"{group}_params": text, f"{group}_version": version}

    def run(self, run: RunRecord, plain_ids: Collection[str]) -> RunRecord:
        """Return a run's record with private values withheld from its command and config.

        `plain_ids` are the point ids that are published unchanged, which the command may still quote.
        """
        config = run.config and dump(self._settings(load(run.config)))
        sha256 = run.config_sha256
        if not config or WITHHELD in config:  # the hash of the private config would confirm a guess
            sha256 = hashlib.sha256(config.encode()).hexdigest() if config else ""
        command = public_command(run.command, plain_ids)
        return replace(run, command=command, config=config, config_sha256=sha256, from_environment=[])

    def _value(self, key: str, value: Any) -> Any:
        """Replace each private part of `value`, the parameter `key` (`GROUP.NAME.PARAM`), by `WITHHELD`."""
        # A server may name its model by the path of a file.
        is_model = key == "solver.chat.model" and not str(value).startswith(("/", "~"))
        is_shared = is_model or any(is_named_by(each, key) for each in self.shared)
        return self._part("" if is_shared else key.rpartition(".")[2], value, is_shared)

    def _part(self, name: object, value: Any, is_shared: bool) -> Any:
        if isinstance(value, str) and _STAND_IN.fullmatch(value):
            return value
        if _suggests_secret(str(name)):
            return WITHHELD
        if isinstance(value, list):
            return [self._part("", item, is_shared) for item in value]
        if isinstance(value, dict):
            return {at: self._part(at, item, True) for at, item in value.items()} if is_shared else WITHHELD
        if is_concealed(value) or any(_comes_from(text, value) for text in self.from_environment):
            return WITHHELD
        return value if is_shared or not isinstance(value, str) else WITHHELD

    def _settings(self, node: Any, key: str = "") -> Any:
        """Withhold values from a stored config, or from its part under `key`."""
        if is_parameter(key) and not _is_built_in(key):
            return map_leaves(node, without_programs) if key.endswith("._target_") else self._value(key, node)
        if isinstance(node, dict):
            prefix = f"{key}." if key.partition(".")[0] in CODE_KEYS else ""
            return {without_programs(at): self._settings(item, prefix + at) for at, item in node.items()}
        return [self._settings(item, key) for item in node] if isinstance(node, list) else node


def error_kind(message: str) -> str:
    match = _ERROR_KIND.fullmatch(message)
    return match[1] if match else "Error"


def public_command(command: str, plain_ids: Collection[str] = ()) -> str:
    """Return a command with its argument values withheld, except literal values of built-in keys."""
    if not command.startswith("minesweep "):
        return command if command.startswith("#") else WITHHELD
    try:
        words = shlex.split(command)
    except ValueError:
        return WITHHELD
    return shlex.join([*words[:2], *(_public_word(word, plain_ids) for word in words[2:])])


def is_named_by(shared: str, key: str) -> bool:
    """Tell whether `shared`, a value of --share, is the dotted parameter name `key` or its last parts."""
    return f".{key}".endswith(f".{shared}")


def _public_word(word: str, plain_ids: Collection[str]) -> str:
    key, equals, value = word.partition("=")
    name = re.sub(r"^parts\.[^.]+\.", "", key)
    is_plain = name in _PLAIN_KEYS or (is_parameter(name) and _is_built_in(name))
    if (
        is_plain or (key == "point_id" and any(at.startswith(value) for at in plain_ids))
    ) and "${" not in value:
        return without_programs(re.sub(r"(?<=\+args\.)\w+", WITHHELD, word))
    key = without_programs(found[0] if (found := _UP_TO_PARAMETER.match(key)) else key)
    if equals:
        return f"{key}={WITHHELD}"
    return key if word.startswith(("--", "~")) or word == "RUN" else WITHHELD


def _comes_from(text: str, value: Any) -> bool:
    """Tell whether `value` contains an environment variable's `text`, or equals it parsed as YAML."""
    if isinstance(value, str):
        return text in value
    is_word = re.fullmatch(r"[-+]?\.?[^\W_][\w.+-]*", text.strip())
    return bool(is_word) and value is not None and load(text.strip()) == value


def _suggests_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))


def _is_built_in(key: str) -> bool:
    """Tell whether a key sets a parameter that a built-in solver has.

    The solver's name is not enough, since a user's solver in an old run may have had the same name.
    """
    group, typed, param = [*key.split(".", 2), ""][:3]
    name = unversioned(typed)
    return group == "solver" and any(param in default_parameters(name, at) for at in BUILT_IN.get(name, ()))
