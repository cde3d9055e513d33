"""Having OmegaConf resolve `${...}`, within limits, and noting what it takes from the environment."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial, reduce
from operator import getitem
from typing import Any

from omegaconf import MISSING, OmegaConf
from omegaconf.errors import InterpolationResolutionError, OmegaConfBaseException

from minesweep.base.errors import InputError
from minesweep.runs.plan.sweeps import is_range
from minesweep.runs.plan.yaml_files import AXES, leaves, map_leaves

# Limits on resolving one value. They stop interpolations that expand exponentially.
_MOST_STEPS, _MOST_BYTES = 5_000, 1_000_000


def named_in(value: Any) -> set[str]:
    """Return the words in a value's `${...}` interpolations: a superset of the keys that they refer to."""
    texts = (leaf[leaf.index("${") :] for leaf in leaves(value) if isinstance(leaf, str) and "${" in leaf)
    return {word for text in texts for word in re.findall(r"[\w-]+|\$", text)}


def escaped(value: Any) -> Any:
    """Escape each `${` in a value, so that OmegaConf resolves the result back to the original value."""
    escape = partial(re.sub, r"(\\*)\$\{", r"\1\1\\${")
    return map_leaves(value, lambda leaf: escape(leaf) if isinstance(leaf, str) else leaf)


class Scope:
    """The composed config, in which interpolations are resolved."""

    def __init__(self, tree: dict[str, Any]) -> None:
        self.tree, self.named = tree, named_in(tree)
        self.variables: dict[str, str] = {}  # what the last call of `resolve` read from the environment
        self._steps = self._bytes = 0

    def resolve(self, point: Mapping[str, Any], *key: str, deep: bool = True) -> Any:
        """Resolve the interpolations of the value at the path `key` in `point`.

        The keys of `point` hide top-level config keys of the same name. Unless `deep`, nested values are left
        unresolved.
        """
        name, value = ".".join(key), reduce(getitem, key, point)
        self.variables, self._steps, self._bytes = {}, 0, 0
        if MISSING in (leaves(value) if deep else [value]):
            raise InputError(f"{name} has no value yet. Give it one: {name}=VALUE.")
        if not (deep or isinstance(value, str)) or not named_in(value):
            return value
        from hydra.core.utils import setup_globals  # Hydra is slow to import

        setup_globals()  # for ${now:...}
        self.named |= named_in(value)
        content = {at: each for at, each in self.tree.items() if at != "parts" or at in self.named} | {
            **point
        }
        try:
            found = reduce(getitem, key, self._watched(OmegaConf.create(map_leaves(content, _primitive))))
            is_nested = OmegaConf.is_config(found)
            return OmegaConf.to_container(found, resolve=deep, throw_on_missing=deep) if is_nested else found
        except OmegaConfBaseException as error:
            raise InputError(f"{name}: cannot resolve {value!s:.80}: {str(error).splitlines()[0]}.") from None

    def swept(self, value: Any) -> Any:
        """Resolve `value` if it is an interpolation that gives the same list or range for every point.

        Return any other value unchanged.
        """
        with suppress(InputError):  # it names a key of the point, or is refused later
            found = self.resolve(dict.fromkeys(AXES, MISSING) | {"_": {"_": value}}, "_", "_")
            if isinstance(found, list) or is_range(found) or "," in str(found):
                return escaped(found) if named_in(value) else value
        return value

    def _watched(self, node: Any) -> Any:
        """Pass each look-up in a config through `_step`. OmegaConf has no hook, so we wrap two methods."""
        if OmegaConf.is_config(node) and "_evaluate_custom_resolver" not in vars(node):
            for method in ("_resolve_node_interpolation", "_evaluate_custom_resolver"):
                vars(node)[method] = partial(self._step, getattr(node, method))
            for child in leaves(vars(node)["_content"]):
                self._watched(child)
        return node

    def _step(self, method: Callable[..., Any], **arguments: Any) -> Any:
        found = method(**arguments)
        if arguments.get("inter_type") == "oc.env" and (variable := arguments["inter_args"][0]) in os.environ:
            self.variables[variable] = os.environ[variable]
        self._steps, self._bytes = self._steps + 1, self._bytes + len(str(found))
        if self._steps > _MOST_STEPS or self._bytes > _MOST_BYTES:
            raise InterpolationResolutionError(
                f"the interpolations take more than {_MOST_STEPS:,} steps, or repeat more than "
                f"{_MOST_BYTES:,} bytes. Look for ones that name each other twice over"
            )
        return self._watched(found)


def _primitive(leaf: Any) -> Any:
    """Convert anything but a number or None to text, since OmegaConf would take a dataclass apart."""
    return leaf if isinstance(leaf, int | float | None) else str(leaf)
