"""`report.html` and `figures/`, made from a run's summary tables."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from minesweep.base.files import write_atomically
from minesweep.kinds import SUMMARIES, TOPICS
from minesweep.model.table import conform
from minesweep.present import page, tex
from minesweep.present.results import Plot, Results
from minesweep.present.sheet import Sheet
from minesweep.present.style import house_style
from minesweep.runs.public import public_view
from minesweep.runs.store import Store
from minesweep.runs.store.manifest import SUMMARY

REPORT = "report.html"
FIGURES = "figures"
ALWAYS_AS = ("png", "svg")
FILE_TYPES = (*ALWAYS_AS, "pdf")
TEX = "tex"
MOST_ROWS = 500  # of a table; past that nobody reads on, and the CSV is the better tool


def write_report(
    folder: Store, also_as: Sequence[str] = (), root: Path | None = None, shared: Sequence[str] = ()
) -> Path:
    """Write `report.html`, and each figure as PNG and SVG, and return the report's path.

    `also_as` adds file types: more figure formats, or `tex` for the tables. A report is meant to be passed
    on, so private parameters are withheld unless named in `shared`. The caller holds the folder's lock.
    """
    root, folder = root or folder.path, public_view(folder, shared)
    results = Results(folder.summary_files)
    stale = _figures_of_last_report(root)
    pictures = []
    with house_style():
        for plot in plots(results):
            rendered = {file_type: plot.render(file_type) for file_type in {*ALWAYS_AS, *also_as} - {TEX}}
            for file_type, content in rendered.items():
                path = root / FIGURES / f"{plot.name}.{file_type}"
                stale.discard(path)
                with write_atomically(path) as file:
                    file.write(content)
            pictures.append(page.Picture(plot.name, plot.table, plot.title, plot.caption, rendered["png"]))
    for path in stale:
        path.unlink(missing_ok=True)
    tables = sheets(results, MOST_ROWS)
    _write_tex(tables, root, TEX in also_as)
    html = page.render(_heading(folder, root), tables, pictures)
    with write_atomically(root / REPORT) as file:
        file.write(html.encode(errors="replace"))
    return root / REPORT


def plots(results: Results) -> Iterator[Plot]:
    """Yield every figure of the results. Draw and save them inside `house_style`."""
    for topic in TOPICS:
        if topic.summaries[0].name in results:
            yield from topic.figures(results)


def sheets(results: Results, most_rows: int) -> list[Sheet]:
    return [
        Sheet(name, table.meaning, table.display, conform(results.read(name), table.schema), most_rows)
        for name, table in SUMMARIES.items()
        if table.display and name in results
    ]


def _write_tex(tables: Sequence[Sheet], root: Path, is_asked: bool) -> None:
    """Write the tables as LaTeX if `is_asked`. Otherwise only refresh the files written earlier.

    Delete our LaTeX files of tables that no longer exist, so that a paper never includes old numbers.
    """
    paths = {name: root / SUMMARY / f"{name}.{TEX}" for name in SUMMARIES}
    ours = {at for at in paths.values() if at.is_file() and at.read_bytes().startswith(tex.HEADER.encode())}
    for table in tables:
        if is_asked or paths[table.name] in ours:
            with write_atomically(paths[table.name]) as file:
                file.write(tex.draw(table).encode())
    for stale in ours.difference(paths[table.name] for table in tables):
        stale.unlink()


def _figures_of_last_report(root: Path) -> set[Path]:
    """List the paths that the previous report's figures may have, in every file type."""
    report = root / REPORT
    names = re.findall(rb'<figure id="figure-(\w+)">', report.read_bytes()) if report.exists() else []
    return {root / FIGURES / f"{name.decode()}.{file_type}" for name in names for file_type in FILE_TYPES}


def _heading(folder: Store, root: Path) -> page.Heading:
    facts = {"Points": f"{len(folder.points):,}", "Commands": "\n".join(folder.commands)}
    facts["Versions"] = ", ".join(versions(folder))
    if any("<withheld" in point.params for point in folder.points.values()):
        facts["Withheld"] = "Some parameters. To show one: minesweep report RUN --share NAME"
    facts["Processor time"] = f"{sum(totals.cpu_seconds for totals in folder.totals.values()):,.1f} s"
    warnings = [f"{fault}; its trials are left out." for fault in folder.damage]
    if folder.unfinished:
        warnings.append("This run is unfinished: some points have fewer trials than were asked for, or none.")
    if folder.caveat:
        warnings.append(folder.caveat)
    if errors := sum(totals.errors for totals in folder.totals.values()):
        warnings.append(f"Games that a solver ended with an error: {errors:,}. They count as lost.")
    return page.Heading(f"Minesweeper experiment: {root.resolve().name}", facts, warnings)


def versions(folder: Store) -> list[str]:
    """List each library and version that took part in any of the folder's runs."""
    used = (f"{name} {version}" for run in folder.runs for name, version in run.versions.items())
    return list(dict.fromkeys(used))
