"""A user's code, be it a class, a function or a program: its name, its version, and how a worker starts it.

A version is made in one way. It starts from the code itself, as a hash of its source or as a program's
greeting. `Code.covering` then adds each group of files that decides what the code does. A program's version
ends with a hash of its arguments.
"""

import hashlib
import json
import re
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, Any, Self

from minesweep.base.errors import InputError
from minesweep.players.own import hosting, live, protocol, sources, text_protocol
from minesweep.players.own.files import (
    FixedFile,
    NamedFile,
    files_in_folders,
    fixed_files,
    is_data,
    named_files,
)
from minesweep.players.own.process import Process, SolverError
from minesweep.players.own.whereabouts import with_its_resources

START_SECONDS = 60.0  # room to load a model or a virtual machine
# In a program's version. The arguments may hold a secret, so publishing replaces this hash with a keyed one.
ARGUMENTS_DIGEST = re.compile(r"(?<=\+args\.)[0-9a-f]{12}(?=(?:~\d+)?$)")
_TARGET = re.compile(r"([^\W\d]\w*(?:\.[^\W\d]\w*)*)[.:]([^\W\d]\w*)")


@dataclass(frozen=True)
class Launch:
    """How a worker starts the code. It may hold paths and secrets, so it is never stored."""

    directory: Path
    command: tuple[str, ...] = ()  # of a program
    host: str = ""  # for Python: our module whose `main` runs it
    order: Mapping[str, Any] | None = None  # and what `hosting` loads
    files: tuple[NamedFile, ...] = ()
    fixed: tuple[FixedFile, ...] = ()
    stated: protocol.Greeting | None = None  # at the trial start. Every worker's greeting must match
    token: str = field(default_factory=lambda: uuid.uuid4().hex)  # a later run starts fresh processes


@dataclass(frozen=True)
class Code:
    name: str
    version: str
    params: Mapping[str, Any]
    launch: Launch = field(compare=False, repr=False)

    def start(self, stderr: IO[bytes] | None = None) -> tuple[Process, protocol.Greeting]:
        """Start a new process of this code, and return it with its greeting."""
        launch = self.launch
        process = Process(self._local_command() or _python(launch.host), launch.directory, stderr)
        try:
            if launch.order is None:
                return process, text_protocol.greeting(process, self.start_seconds)
            order = {"params": self.local_params(), **launch.order}
            return process, protocol.greeting(process, order, self.start_seconds)
        except BaseException:
            process.close()
            raise

    @property
    def start_seconds(self) -> float:
        return START_SECONDS

    def covering(self, named: Iterable[NamedFile] = (), fixed: Iterable[FixedFile] = ()) -> Self:
        """Return a copy of this code whose version also depends on the contents of the given files."""
        known = {file.path for files in (self.launch.files, self.launch.fixed) for file in files}
        named, fixed = tuple(named), tuple(file for file in fixed if file.path not in known)
        if not (digests := [file.digest for files in (named, fixed) for file in files]):
            return self
        launch = replace(self.launch, files=self.launch.files + named, fixed=self.launch.fixed + fixed)
        stated = f"{launch.stated.version}+" if launch.command and launch.stated else ""
        return replace(self, version=stated + version_of(self.version, *digests), launch=launch)

    def _local_command(self) -> list[str]:
        places = {file.text: file.place() for file in self.launch.files}
        words = (word.rpartition("=") for word in self.launch.command)
        return [option + equals + places.get(text, text) for option, equals, text in words]

    def local_params(self) -> Any:
        """Return the parameters, with each file's name replaced by a path that is valid on this machine."""
        places = {file.text: file.place() for file in self.launch.files}
        return _with_texts(self.params, lambda text: places.get(text, text))

    def try_out(self, role: str, label: str, mend: str) -> Self:
        """Start the code once as a check, and return a copy with its greeting and the files that it read.

        If it fails to start, raise InputError with a message built from `role`, `label` and the advice
        `mend`.
        """
        stated, own = with_its_resources(partial(self._greet, role, label, mend), self.launch.files)
        return replace(self, launch=replace(self.launch, stated=stated)).covering(fixed=own)

    def _greet(self, role: str, label: str, mend: str) -> tuple[protocol.Greeting, tuple[FixedFile, ...]]:
        with tempfile.TemporaryFile() as stderr:
            try:
                process, stated = self.start(stderr)
            except SolverError as error:
                stderr.seek(max(0, stderr.seek(0, 2) - 600))
                said = (stderr.read().decode(errors="replace") + error.trace).strip()
                raise InputError(
                    f"{role}: {label} did not start: {error}. {mend}"
                    + (f"\nIt wrote: {said}" if said else "")
                ) from None
            process.close(patient=True)
        own = fixed_files(path for path in map(Path, stated.opened) if is_data(path, self.launch.directory))
        return stated._replace(opened=()), own


def find_code(
    role: str, host: str, target: object, params: Mapping[str, Any], name: str | None = None
) -> tuple[Code, set[str]]:
    """Find the code of `target` (`module:name`, a class or a function), without running it.

    Return the code, and the set of words in its source.
    """
    try:
        params = plain(params)
        order, digest, words = _gather(target, list(_nested_modules(params)))
        texts: list[str] = []
        _with_texts(params, texts.append)
        files, in_folders = named_files(texts, Path.cwd()), fixed_files(files_in_folders(texts, Path.cwd()))
    except InputError as error:
        raise InputError(f"{role}: {error}") from None
    name = name or order.get("target") or live.name_of(target)
    code = Code(name, digest, params, Launch(Path.cwd(), host=host, order=order))
    return code.covering(files).covering(fixed=in_folders), words


def version_of(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12]


def plain(params: Mapping[str, Any]) -> Any:
    try:
        return json.loads(json.dumps(dict(params), allow_nan=False, default=_as_json))
    except (TypeError, ValueError) as error:
        raise InputError(f"{error}. Use finite numbers, text, lists and mappings as parameters.") from None


def _as_json(value: Any) -> Any:
    if isinstance(value, Path):
        return str(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be stored")


def _gather(target: object, others: list[str]) -> tuple[dict[str, Any], str, set[str]]:
    """Return what `hosting` needs to load the target, a hash of its code, and the words in that code."""
    folders = [Path.cwd()] if isinstance(target, str) else [Path.cwd(), *live.own_folders()]
    reference = target if isinstance(target, str) else live.reference_to(target)
    order: dict[str, Any]
    home: str | None
    if reference and (isinstance(target, str) or "." not in reference.partition(":")[2]):
        home, attribute = _split(reference)
        order, words = {"target": f"{home}:{attribute}"}, set[str]()
    else:
        frozen = live.freeze(target)
        home, attribute, others, words = None, frozen.digest, [*others, *frozen.modules], frozen.names
        order = {"pickle": frozen.pickle}
    if hosting.shipped is None:
        found = sources.collect(home, attribute, others, folders)
    else:  # a measure is playing a solver: the files may have changed since the run began, or be elsewhere
        modules = tuple(map(sources.Module._make, hosting.shipped))
        found = sources.Sources(modules, version_of(str(home), attribute))
    order |= {"modules": found.modules, "folders": [str(folder) for folder in folders[1:]]}
    return order, found.digest, words.union(*(re.findall(r"\w+", each.text) for each in found.modules))


def _split(target: str) -> tuple[str, str]:
    # `solvers/mine.py:Mine` is what tab completion gives.
    match = _TARGET.fullmatch(re.sub(r"^\./|\.py(?=:)", "", target).replace("/", "."))
    if not match:
        raise InputError(
            f"{target!r} names no class or function. Write module:Class or module:function, for a module in "
            "the working directory or an installed package."
        )
    return match[1], match[2]


def _nested_modules(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if "_target_" in value:
            yield _split(str(value["_target_"]))[0]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _nested_modules(item)


def _with_texts(value: Any, change: Callable[[str], Any]) -> Any:
    """Return nested parameters with `change` applied to every string value, except a `_target_`."""
    if isinstance(value, dict):
        return {key: item if key == "_target_" else _with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _python(host: str) -> tuple[str, ...]:
    """Build a command that runs the `main` of our module `host`, from this very copy of minesweep."""
    roots = [str(Path(sys.modules[name].__path__[0]).parent) for name in ("minesweep", "minesweep_engine")]
    find = f"import sys; sys.path[:0] = [root for root in {roots!r} if root not in sys.path]"
    return sys.executable, "-P", "-c", f"{find}; from {host} import main; main()"
