"""Put a price on each guess of stored games, and add the prices up to each solver's regret.

A guess costs the chance of winning that it gave up, when a reference solver plays on after either move.
Regret estimates the reference's win rate less the solver's, from far fewer games than a contest needs. None
of your code runs. The same command resumes, and a larger --games tops up.

KEY=VALUE chooses points, with the keys of `minesweep run` or point_id. It also takes workers and cluster.

examples:
  minesweep review outputs/games
  minesweep review outputs/games board=expert solver=careful:Careful --games 600 --against best
"""

import argparse
import json
import shlex
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from minesweep.base.errors import InputError

if TYPE_CHECKING:
    from minesweep.runs.store import Store

_MOST_ROWS = 200
_MOST_GUESSES = 5  # of each point


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run folder")
    parser.add_argument("overrides", metavar="KEY=VALUE", nargs="*", default=[])
    parser.add_argument(
        "--games", metavar="N", default="1000", help="of each point, from the first (%(default)s)"
    )
    parser.add_argument("--against", metavar="SOLVER", default="fast", help="safest, fast (default) or best")
    parser.add_argument("--rollouts", metavar="K", default="128", help="layouts for each guess (%(default)s)")
    parser.add_argument("--json", action="store_true", help="print the rows of `regret` as a list")


def execute(args: argparse.Namespace) -> int:
    import pyarrow.compute as pc

    from minesweep.analysis.pricing import MOST_ROLLOUTS, reference_named
    from minesweep.dataset.sources import open_store
    from minesweep.kinds.review.tables import REGRET
    from minesweep.model.axes import whole
    from minesweep.present.sheet import Sheet
    from minesweep.runs.choice import chosen
    from minesweep.runs.plan.overrides import Overrides
    from minesweep.runs.review import ReviewSettings, order_for, requests_for
    from minesweep.runs.runner import carry_out

    games, rollouts = whole(1)("--games", args.games), whole(2, MOST_ROLLOUTS)("--rollouts", args.rollouts)
    settings, overrides = (
        ReviewSettings(games, reference_named(args.against), rollouts),
        Overrides.parse(args.overrides),
    )
    store, notes = open_store(args.run), list[str]()
    if store.seal:
        raise InputError(
            f"a review is stored in a run folder. Make one: minesweep merge {shlex.quote(args.run)} --to RUN"
        )
    order = order_for(store, overrides, settings)
    asked = list(requests_for(store, chosen(store, overrides), settings, notes))
    if not asked:
        raise InputError(
            "\n".join([*notes, "There is no game to review. Run the solver again, into a new out=."])
        )
    ending = carry_out(order, asked)
    ids = [request.point.id for request in asked]
    if REGRET.name in ending.folder.summary_names:
        regret = ending.folder.summary(REGRET.name).filter(pc.field("point_id").isin(ids))
        if args.json:
            print(json.dumps(regret.to_pylist(), indent=2))
        elif REGRET.display:
            print(*Sheet(REGRET.name, "", REGRET.display, regret, _MOST_ROWS).for_terminal(), sep="\n")
            print(
                *_costliest(ending.folder, ids, args.run), f"\nReport: {store.path / 'report.html'}", sep="\n"
            )
        notes += _unpriced(ending.folder, ids)
    for note in notes:
        print(note, file=sys.stderr)
    if ending.error:
        raise ending.error
    return 1 if ending.interrupted else 0


def _costliest(store: "Store", ids: list[str], typed_run: str) -> Iterator[str]:
    from minesweep.base.wording import printable
    from minesweep.boards.names import cell_name
    from minesweep.kinds.review.kind import reviewed_point
    from minesweep.kinds.review.tables import COSTLIEST

    rows = store.summary(COSTLIEST.name).to_pylist() if COSTLIEST.name in store.summary_names else []
    for point_id in ids:
        worst = [row for row in rows if row["point_id"] == point_id][:_MOST_GUESSES]
        if worst and (games := reviewed_point(store.points[point_id], store)):
            yield "\n" + printable(f"costliest guesses of {games}")
            for row in worst:
                played = f"{cell_name(row['cell'])} at {row['risk']:.1%}" if row["cell"] else "an error"
                better = (
                    row["reference_cell"]
                    and f", not {cell_name(row['reference_cell'])} at {row['reference_risk']:.1%}"
                )
                yield (
                    f"  {100 * row['cost']:5.1f} points  move {row['move']}, {row['stage']}: "
                    f"{played}{better or ''}"
                )
                words = [
                    typed_run,
                    f"point_id={games.id}",
                    "--trial",
                    str(row["trial"]),
                    "--against",
                    row["against"],
                ]
                yield f"                minesweep replay {shlex.join(words)}"


def _unpriced(store: "Store", ids: list[str]) -> Iterator[str]:
    from minesweep.base.wording import plural, printable

    for point_id in (at for at in ids if store.totals[at].tally.get("all", {}).get("unpriced")):
        pieces = (rows for _, rows in store.shards_with_rows("review", point_id) if rows)
        found = [row for rows in pieces for row in rows.filter(rows["cost"].is_null()).to_pylist()]
        places = "; ".join(f"trial {row['trial']}, move {row['move']}" for row in found[:_MOST_GUESSES])
        counted = (
            f"{plural(len(found), 'position')} too wide to draw layouts from, and left out of the regret"
        )
        yield printable(f"{store.points[point_id]}: {counted}. The first: {places}.")
