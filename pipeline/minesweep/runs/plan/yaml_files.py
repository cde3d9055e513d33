"""Reading and writing YAML, whose values have the types that OmegaConf gives them."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from math import inf
from pathlib import Path
from typing import Any

import yaml
from omegaconf._utils import get_omega_conf_dumper, get_yaml_loader

from minesweep.base.decoding import decode
from minesweep.base.errors import InputError
from minesweep.kinds import KINDS
from minesweep.model.axes import refuse_dotted_thousands
from minesweep_engine.solvers.registry import BUILT_IN

AXES = list(dict.fromkeys(key for kind in KINDS.values() for key in kind.axes))

_OUR_KEYS = {*AXES, *(key for known in BUILT_IN.values() for each in known.values() for key in each.defaults)}
_MOST_REPEATED = 10_000  # values that a file's aliases may add to it


def leaves(tree: Any) -> Iterator[Any]:
    if isinstance(tree, dict | list):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from leaves(item)
    else:
        yield tree


def map_leaves(tree: Any, change: Callable[[Any], Any]) -> Any:
    """Copy nested lists and mappings, with `change` applied to each value in them."""
    if isinstance(tree, dict):
        return {name: map_leaves(item, change) for name, item in tree.items()}
    return [map_leaves(item, change) for item in tree] if isinstance(tree, list) else change(tree)


class _Loader(get_yaml_loader()):  # type: ignore[misc]
    def construct_document(self, root: yaml.Node) -> Any:
        """Build the document, but refuse aliases that repeat too much and numbers written like `10.000`.

        YAML would read `10.000` as ten, where the user may mean ten thousand.
        """

        @cache
        def size(node: yaml.Node, key: yaml.Node | None = None) -> int:
            if isinstance(node, yaml.MappingNode):
                return 1 + sum(size(name) + size(value, name) for name, value in node.value)
            if isinstance(node, yaml.SequenceNode):
                return 1 + sum(size(item, key) for item in node.value)
            is_ours = isinstance(key, yaml.ScalarNode) and key.value.lower().rpartition(".")[2] in _OUR_KEYS
            if key and is_ours and node.value.endswith(".000"):
                refuse_dotted_thousands(key.value, node.value)
            return 1

        if size(root) - size.cache_info().currsize > _MOST_REPEATED:
            raise yaml.MarkedYAMLError(problem=f"its aliases repeat more than {_MOST_REPEATED:,} values")
        return super().construct_document(root)


def load(text: str) -> Any:
    return yaml.load(text, _Loader)


def dump(content: dict[str, Any]) -> str:
    unshared = map_leaves(content, lambda leaf: leaf)  # or YAML would write aliases
    text = yaml.dump(unshared, Dumper=get_omega_conf_dumper(), sort_keys=False, width=inf)
    return f"# @package _global_\n{text}"


def read_text(path: Path) -> str:
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{path} is not YAML text. Save it as UTF-8.") from None
    # Text that was copied from a web page may have no-break spaces in its indentation, and after a key.
    return re.sub(r"(?m)^[- \u00a0]*([\w.]+:\u00a0+)?", lambda start: start[0].replace("\u00a0", " "), text)


def read_mapping(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        content = load(text)
    except yaml.MarkedYAMLError as error:
        place = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        mend = "Use spaces, not tabs." if "'\\t'" in str(error.problem) else "Mend the YAML there."
        raise InputError(f"{path}{place}: {error.problem}. {mend}") from None
    except RecursionError:
        raise InputError(f"{path} nests too deeply, or an anchor holds its own alias. Flatten it.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: {str(error).splitlines()[0]}") from None
    if content is not None and not isinstance(content, dict):
        raise InputError(f"{path} must hold `key: value` lines, with a space after each colon.")
    return {str(key): value for key, value in (content or {}).items()}
