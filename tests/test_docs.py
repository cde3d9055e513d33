"""The manual: its tutorial runs and prints what it shows, its commands parse, and its links resolve."""

import re
import shlex
from pathlib import Path

import pytest

from minesweep.cli.main import _parse
from minesweep.players.player import unversioned
from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.overrides import Overrides
from minesweep_engine.solvers.registry import BUILT_IN

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"
FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
# A trial does not depend on the rest of its sweep, so these few densities print the tutorial's own rows.
FEWER_DENSITIES = "density=0.10,0.12,0.14,0.20"
QUICKER = {"run": ["workers=0"], "verify": ["--sample", "10"]}


def blocks(page):
    """List a page's fenced code blocks, each as its language and its text."""
    return FENCED.findall(page.read_text("utf-8"))


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def commands_in(shell_text):
    """List the arguments of each `minesweep` command in shell text, where it may follow `$`, `|` or `--`."""
    joined = re.sub(r"\\\n\s*", "", shell_text)
    lines = re.findall(r"(?m)(?:^ *|^\$ |\| |-- )minesweep (.*)", joined)
    return [shlex.split(line, comments=True) for line in lines]


def commands_on(page):
    """List the commands in a page's code. A bare name, or a usage line, is no command."""
    fenced = [text for language, text in blocks(page) if language in ("sh", "console")]
    indented = re.findall(r"(?m)^    minesweep .*", prose(page))
    spans = re.findall(r"`(minesweep \w+ [^`]*)`", prose(page))
    inline = [span for span in spans if not re.search(r"\.\.\.|\[--", span)]
    return commands_in("\n".join([*fenced, *indented, *inline]))


def anchors(page):
    """List the anchors that GitHub makes of a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    """List the file and the anchor of each relative link on a page."""
    targets = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def rows(text):
    """Reduce text to its lines with single spaces, since a table's widths depend on its other rows."""
    return {" ".join(line.split()) for line in text.splitlines() if line.strip(" .-")}


def test_the_tutorial_runs_and_prints_what_it_shows(in_tmp, no_report, succeeds, capsys, monkeypatch):
    monkeypatch.setattr("minesweep.dataset.seal.plots", lambda results: [])  # slow, and tested elsewhere
    printed, names, ran = "", {}, []
    for language, text in blocks(TUTORIAL):
        if language == "text":
            assert rows(text) - rows(printed) == set()
        elif language == "python":
            exec(text, names)
            printed = capsys.readouterr().out
        else:
            printed = ""
            for words in commands_in(text):
                if not {"cluster=auto", "--repo"} & set(words):  # these need other machines
                    quick = [FEWER_DENSITIES if word.startswith("density=") else word for word in words]
                    printed += succeeds(*quick, *QUICKER.get(words[0], []))
                    ran.append(words[0])
    assert {"run", "publish", "verify"} <= set(ran)


@pytest.mark.parametrize(
    "words", [words for page in PAGES for words in commands_on(page)], ids=lambda words: " ".join(words)
)
def test_a_command_in_the_manual_parses(words, monkeypatch):
    arguments = _parse(words)
    if words[0] != "run" or arguments.config_dir == "DIR":
        return
    monkeypatch.chdir(ROOT / "examples" if arguments.config_dir else ROOT)
    config = resolve(Overrides.parse([word for word in words[1:] if word not in ("--cfg", "--dry-run")]))
    codes = {unversioned(case.name) for _, cases in config.parts.values() for case in cases if case.group}
    if codes <= set(BUILT_IN):  # expanding would start the reader's own solver or measure
        assert expand(config)


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: str(page.relative_to(ROOT))
)
def test_the_links_of_a_page_resolve(page):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert set(others) - {path for path, _ in links(readme)} == set()
