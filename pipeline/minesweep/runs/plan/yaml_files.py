"""Reading YAML as people save it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from hydra.errors import HydraException, MissingConfigException
from omegaconf.errors import OmegaConfBaseException

from minesweep.base.decoding import decode
from minesweep.base.errors import InputError


class _TextLoader(yaml.SafeLoader):
    """Leaves every value as text, as on the command line: YAML would read `010` as 8 and `0x10` as 16."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen and key.value != "<<":
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_text(path: Path) -> str:
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{path} is not YAML text. Save it as UTF-8.") from None
    # Spaces and quotes as a web page or a word processor hands them over.
    text = text.translate(str.maketrans("\u00a0\u201c\u201d\u2018\u2019", " \"\"''"))
    return "".join(f"{line.rstrip()}\n" for line in text.splitlines())


def read_mapping(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        content = yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        place = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        mend = "Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else "Mend the YAML there."
        raise InputError(f"{path}{place}: {error.problem}. {mend}") from None
    except (yaml.YAMLError, ValueError):
        raise InputError(f"{path} is not YAML text. Save it as UTF-8.") from None
    if content is not None and not isinstance(content, dict):
        raise InputError(f"{path} must hold `key: value` lines, with a space after each colon.")
    return content or {}


@contextmanager
def explaining(path: Path, alias: str = "") -> Iterator[None]:
    """Words the errors of Hydra and OmegaConf, which may know the file by an `alias`."""
    try:
        yield
    except InputError:
        raise
    except MissingConfigException as error:
        raise InputError(
            f"{path}: `defaults` names {error.missing_cfg_file}, which is missing or is not valid YAML. "
            "Check that file, and --config-dir."
        ) from None
    except RecursionError:
        raise InputError(
            f"{path} refers to itself, through `defaults` or an anchor. Break the loop."
        ) from None
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"{path}: {cause.replace(alias, path.stem) if alias else cause}") from None
