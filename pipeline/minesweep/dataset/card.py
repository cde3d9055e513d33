"""Writing the dataset card (README.md), by filling in the template `card.md` from the data."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from math import inf
from string import Template

import pyarrow as pa
import yaml

from minesweep.dataset.licences import OTHER
from minesweep.dataset.rebuild import bibtex, instructions
from minesweep.kinds import SUMMARIES, TABLES, TOPICS
from minesweep.model.table import DEALT, SOLVER_COLUMNS, Column
from minesweep.model.topic import CardText
from minesweep.present import markdown
from minesweep.present.markdown import escape
from minesweep.present.results import Plot, Results
from minesweep.runs.report import sheets, versions
from minesweep.runs.store import Store
from minesweep.runs.store.index import Split

MOST_ROWS = 40
TITLE = "Minesweeper experiments"

_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M", "100M<n<1B", "1B<n<10B")


@dataclass(frozen=True)
class Cover:
    """What a dataset's owner chooses: its licence, title and authors, and any text of their own."""

    licence: str
    repo: str | None  # only for the examples
    title: str = TITLE
    authors: tuple[str, ...] = ()
    yours: str = ""  # Markdown of their own


@dataclass(frozen=True)
class CardFacts:
    folder: Store
    tables: Mapping[str, Mapping[str, Split]]
    checksums: dict[str, str]  # of the files that are written before the card
    results: Results
    figures: Sequence[tuple[str, Plot]]  # each with its path
    cover: Cover

    @property
    def first_table(self) -> str:
        return "games" if "games" in self.tables else next(iter(self.tables))

    @property
    def location(self) -> str:
        return f"hf://datasets/{self.cover.repo}" if self.cover.repo else "."

    @cached_property
    def texts(self) -> list[CardText]:
        rows = {table: self.rows(table) for table in TABLES}
        return [topic.card_text(self.results, rows) for topic in TOPICS if rows[topic.summaries[0].name]]

    def rows(self, table: str) -> int:
        return sum(split.rows for split in self.tables.get(table, {}).values())


def render(facts: CardFacts, models: str) -> str:
    """Return the card's text. `models` is its section on training and scoring models, or empty."""
    template = Template(resources.files(__package__).joinpath("card.md").read_text(encoding="utf-8"))
    cover = facts.cover
    return template.substitute(
        title=escape(cover.title),
        authors=f"By {escape(', '.join(cover.authors))}.\n\n" if cover.authors else "",
        yours=f"{cover.yours}\n" if cover.yours else "",
        metadata=yaml.safe_dump(_metadata(facts), sort_keys=False, width=inf).rstrip(),
        contents=_contents(facts),
        results="\n\n".join(_results(facts)),
        configs=_configs(facts),
        repo=cover.repo or ".",
        location=facts.location,
        models=models,
        first_table=facts.first_table,
        columns="\n\n".join(_columns(facts)),
        rebuild=instructions(facts.folder),
        bibtex=bibtex(facts.folder, cover.repo, cover.title, cover.authors),
        versions=escape(", ".join(versions(facts.folder))),
        solvers=_solvers(facts),
        limits="\n".join(f"- {limit}" for limit in _limits(facts)),
        credits=_credits(facts),
        licence="CC BY 4.0" if cover.licence == "cc-by-4.0" else escape(cover.licence),
    )


def essentials(dataset: Store) -> dict[str, str]:
    """Regenerate the parts of a dataset card that a forger would change, for `verify` to compare.

    Map a description of each part (the list of configs, each headline table) to its expected text.
    """
    assert dataset.seal
    results = Results(dataset.summary_files)
    facts = CardFacts(
        dataset, dataset.seal.tables, dict(dataset.seal.checksums), results, (), Cover("", None)
    )
    configs = yaml.safe_dump({"configs": _metadata(facts)["configs"]}, sort_keys=False, width=inf)
    headlines = (sheet for sheet in sheets(results, MOST_ROWS) if sheet.display.headline)
    tables = {f"the table {sheet.name}": markdown.draw(sheet) for sheet in headlines}
    return {"the list of configs": f"{configs}---", **tables}


def _metadata(facts: CardFacts) -> dict[str, object]:
    configs = []
    for name in sorted(facts.tables, key=lambda name: name != facts.first_table):
        files = [
            {"split": split, "path": f"{file.path}/*.parquet" if file.parts else file.path}
            for split, file in facts.tables[name].items()
        ]
        default = {"default": True} if name == facts.first_table else {}
        # `datasets` keys its cache by the config alone, so the config must change with the data.
        paths = (path for split in facts.tables[name].values() for path in split.files)
        digest = hashlib.sha256(" ".join(facts.checksums[path] for path in paths).encode()).hexdigest()
        configs.append(
            {"config_name": name, **default, "description": f"Data {digest[:16]}", "data_files": files}
        )
    digits = len(str(sum(map(facts.rows, facts.tables))))
    return {
        "pretty_name": facts.cover.title,
        "license": facts.cover.licence,
        **({"license_name": "custom", "license_link": "LICENSE"} if facts.cover.licence == OTHER else {}),
        "annotations_creators": ["machine-generated"],
        "language": ["en"],
        "source_datasets": ["original"],
        "task_categories": [
            "reinforcement-learning",
            *["question-answering"] * ("positions" in facts.tables),
        ],
        "tags": ["minesweeper", "games", "benchmark", "synthetic", "tabular"],
        "size_categories": [_SIZES[min(max(digits - 3, 0), len(_SIZES) - 1)]],
        "configs": configs,
    }


def _contents(facts: CardFacts) -> str:
    held = [text.holds for text in facts.texts if text.holds] or ["summary tables"]
    return " and ".join(filter(None, (", ".join(held[:-1]), held[-1])))


def _results(facts: CardFacts) -> Iterator[str]:
    shown = sheets(facts.results, MOST_ROWS)
    headlines = [sheet for sheet in shown if sheet.display.headline] or shown[:1]
    for sheet in shown:
        parts = [markdown.draw(sheet)] if sheet in headlines else []
        for path, plot in facts.figures:
            if plot.table == sheet.name:
                title = escape(plot.title)
                parts.append(f"![{title}]({path})\n\n**{title}.** {escape(plot.caption)}")
        if parts:
            yield from (f"### {sheet.display.title}", escape(sheet.about), *parts)


def _configs(facts: CardFacts) -> str:
    rows = []
    for name, splits in facts.tables.items():
        sizes = ", ".join(f"{split} {file.rows:,}" for split, file in splits.items())
        rows.append([f"`{name}`", sizes, TABLES[name].meaning])
    return markdown.table(["config", "rows, by split", "what it holds"], rows)


def _columns(facts: CardFacts) -> Iterator[str]:
    groups = {"the point columns": DEALT, "the solver columns": SOLVER_COLUMNS}
    used: dict[str, Sequence[Column]] = {}
    sections = []
    for name in facts.tables:
        columns = list(TABLES[name].columns)
        shared = {title: group for title, group in groups.items() if set(group) <= set(columns)}
        own = [column for column in columns if not any(column in group for group in shared.values())]
        lead = f"It has {' and '.join(shared)}, and:\n\n" if shared else ""
        sections.append(f"### `{name}`\n\n{lead}{_column_table(own)}")
        used |= shared
    yield from (f"### {title.capitalize()}\n\n{_column_table(group)}" for title, group in used.items())
    yield from sections


def _column_table(columns: Sequence[Column]) -> str:
    rows = ([f"`{column.name}`", _type_name(column.type), column.meaning] for column in columns)
    return markdown.table(["column", "type", "meaning"], rows)


def _type_name(arrow: pa.DataType) -> str:
    if pa.types.is_list(arrow):
        return f"list of {_type_name(arrow.value_type)}"
    return "float64" if arrow == pa.float64() else str(arrow)


def _solvers(facts: CardFacts) -> str:
    tables = (
        facts.results[name]
        for name in facts.tables
        if name in SUMMARIES and "solver" in TABLES[name].schema.names
    )
    pairs = (pair for table in tables for pair in zip(table["solver"], table["solver_version"], strict=True))
    named = ", ".join(escape(f"{name} {version}") for name, version in dict.fromkeys(pairs))
    return f" Solver versions: {named}." if named else ""


def _credits(facts: CardFacts) -> str:
    works = "".join(f"\n- {work}" for text in facts.texts for work in text.credits)
    return f" The figures that it quotes stay those of their sources:\n{works}" if works else ""


def _limits(facts: CardFacts) -> Iterator[str]:
    points = facts.folder.points.values()
    yield from (limit for text in facts.texts for limit in text.limits)
    if any(point.has_own_solver for point in points):
        yield (
            "Some solvers are their authors' own. Their code is not here, so their games are checked from "
            "their clicks. A parameter that was not shared reads `<withheld ...>`, and an error shows only "
            "its kind."
        )
    if any(point.columns.get("convention") == "relocate" for point in points):
        yield "Under `relocate` layouts are not quite equally likely, so solvers' odds are not quite exact."
    if any(request.precision for request in facts.folder.requests.values()):
        yield "Some points stopped once their interval was narrow enough, so their `trials` differ."
