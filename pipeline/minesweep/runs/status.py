"""The progress of a run, read from its folder without blocking or disturbing the run."""

from pathlib import Path
from typing import Any

from minesweep.model.request import Request
from minesweep.runs.store import Store
from minesweep.runs.store.activity import Activity, is_running
from minesweep.runs.store.live import read_steadily


class Status:
    def __init__(self, root: Path) -> None:
        self.running = is_running(root)
        self.folder = read_steadily(lambda: Store(root), _counted) if self.running else Store(root)
        self.finished = not self.running and self.folder.unfinished is None
        self.activity = Activity.read(root) if self.running else Activity.read(root).ended()
        self.failures = [*self.activity.failures, *self.folder.damage]
        self._behind = {
            point_id
            for point_id, request in self.folder.requests.items()
            if not request.is_done(self.folder.totals[point_id])
        }
        self.points = [self._point(point_id) for point_id in self.folder.points]

    def to_dict(self) -> dict[str, Any]:
        return {
            "running": self.running,
            "finished": self.finished,
            "workers": self.activity.workers,
            "rate": self.activity.rate,
            "seconds_left": self.activity.seconds_left,
            "failures": self.failures,
            "points": self.points,
        }

    def _point(self, point_id: str) -> dict[str, Any]:
        point, totals = self.folder.points[point_id], self.folder.totals[point_id]
        request = self.folder.requests.get(point_id)
        finished = request is None or not (point_id in self._behind or self._waits_for_rivals(request))
        goal = request.expected(totals) if request and not finished else totals.trials
        progress = {"trials": totals.trials, "goal": goal, "errors": totals.errors, "finished": finished}
        return {"kind": point.kind, **point.row, **progress}

    def _waits_for_rivals(self, request: Request) -> bool:
        """Tell whether a solver in a contest may have to play on, once its rivals have caught up."""
        contest, totals = request.contest, self.folder.totals[request.point.id]
        if not contest or contest.is_decided(request.point.id) or request.has_given_up(totals):
            return False
        return request.most_left(totals) > 0 and not self._behind.isdisjoint(contest.members)


def _counted(folder: Store) -> Store:
    """Load the totals of a folder that a run is writing to, and return the folder.

    Skip checksums and read the small files first, since the run soon merges and deletes them.
    """
    folder.faults = {}
    folder.manifest.packs.sort(key=lambda pack: pack.size)
    folder.totals  # noqa: B018
    return folder
