"""Verify a dataset's records, from which `merge` makes a run: they must give its rows and its summaries."""

from collections import Counter

import pyarrow as pa

from minesweep.dataset.as_run.recorded import RecordedRun
from minesweep.dataset.sources import Dataset
from minesweep.dataset.verify.dataset import recomputable
from minesweep.dataset.verify.replaying import Replayer
from minesweep.dataset.verify.run import adds_up, recount
from minesweep.kinds import KINDS
from minesweep.model.findings import Findings
from minesweep.runs.aggregate import summaries


def check_records(dataset: Dataset, replayer: Replayer, findings: Findings) -> None:
    run = RecordedRun(dataset)
    for kind in KINDS.values():
        for shard, rows in run.shards_with_rows(kind.name) if kind.trial_table else ():
            if rows:
                adds_up(f"records of {kind.name}", shard, rows, findings)
        recount(run, kind, replayer, findings)
        if kind.trial_table and (withheld := dataset.index.withheld.get(kind.trial_table.name)):
            counts: Counter[str] = Counter()
            for point, rows in kind.withheld_rows(run):
                counts[point.id] += len(rows)
            replayer.rows(withheld.path, kind.withheld_rows(run), counts, ())
    # Scrubbing can change the order of points, and with it the rows of a table that looks across them.
    is_scrubbed = any(point.stored_id for point in run.points.values())
    by_point = {table.name for kind in KINDS.values() for table in kind.summaries}
    for table, pieces in summaries(run):
        if table.name in dataset.index.tables and (table.name in by_point or not is_scrubbed):
            stored = recomputable(dataset.read(table.name))
            findings.compare_tables(f"records of {table.name}", table, stored, pa.concat_tables(pieces))
    for kind in KINDS.values():
        if any(run.results(kind.name)) and kind.summaries[0].name not in dataset.index.tables:
            findings.fail(f"data/{kind.summaries[0].name} is missing, though the records give it")
