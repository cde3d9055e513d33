"""Put a price on each guess of stored games or of replay files, and add the prices up by kind of mistake.

A guess costs the chance of winning that it gave up, when a reference solver plays on after either move.
Their mean sum over a game, the regret, estimates the reference's win rate less the player's.

For a run folder, KEY=VALUE chooses points, with the keys of `minesweep run` or point_id. It also takes
workers and cluster. None of your code runs. The same command resumes, and a larger --games tops up.
Replay files are .avf, .rmv, .evf or .mvf, given one by one or as their folder.

examples:
  minesweep review outputs/games
  minesweep review outputs/games board=expert solver=careful:Careful --games 600 --against best
  minesweep review game.avf other.rmv
"""

import argparse
import json
import shlex
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from minesweep.base.errors import InputError

if TYPE_CHECKING:
    from minesweep.runs.store import Store

_GAMES, _ROLLOUTS = "1000", "128"
_MOST_ROWS = 200
_MOST_UNPRICED = 5  # that are named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="RUN|FILE", help="a run folder, or a replay file")
    parser.add_argument("more", metavar="KEY=VALUE|FILE", nargs="*", default=[])
    parser.add_argument("--games", metavar="N", help=f"of each point, from the first ({_GAMES})")
    parser.add_argument(
        "--against", metavar="SOLVER", default="fast", help="safest, fast (default), best, or such as best@2"
    )
    parser.add_argument(
        "--rollouts", metavar="K", help=f"layouts for each guess ({_ROLLOUTS}; 512 for files)"
    )
    parser.add_argument(
        "--json", action="store_true", help="print a list: the rows of `regret`, or an object for each file"
    )


def execute(args: argparse.Namespace) -> int:
    from minesweep.cli.review_files import names_replays, review_files

    return review_files(args) if names_replays(args.source) else _review_run(args)


def _review_run(args: argparse.Namespace) -> int:
    from minesweep.analysis.pricing import MOST_ROLLOUTS, reference_named
    from minesweep.dataset.sources import open_store
    from minesweep.model.axes import whole
    from minesweep.runs.choice import chosen
    from minesweep.runs.plan.overrides import Overrides
    from minesweep.runs.review import ReviewSettings, order_for, requests_for
    from minesweep.runs.runner import carry_out

    games = whole(1)("--games", args.games or _GAMES)
    rollouts = whole(2, MOST_ROLLOUTS)("--rollouts", args.rollouts or _ROLLOUTS)
    settings, overrides = (
        ReviewSettings(games, reference_named(args.against), rollouts),
        Overrides.parse(args.more),
    )
    store, notes = open_store(args.source), list[str]()
    if store.seal:
        raise InputError(
            "a review is stored in a run folder. "
            f"Make one: minesweep merge {shlex.quote(args.source)} --to RUN"
        )
    order = order_for(store, overrides, settings)
    asked = list(requests_for(store, chosen(store, overrides), settings, notes))
    if not asked:
        raise InputError(
            "\n".join([*notes, "There is no game to review. Run the solver again, into a new out=."])
        )
    ending = carry_out(order, asked)
    ids = [request.point.id for request in asked]
    if "regret" in ending.folder.summary_names:
        print(*_results(ending.folder, ids, args), sep="\n")
        notes += _unpriced(ending.folder, ids)
    for note in notes:
        print(note, file=sys.stderr)
    if ending.error:
        raise ending.error
    return 1 if ending.interrupted else 0


def _results(store: "Store", ids: list[str], args: argparse.Namespace) -> Iterator[str]:
    import pyarrow.compute as pc

    from minesweep.kinds.review.tables import MISTAKES, REGRET
    from minesweep.present.sheet import Sheet
    from minesweep.runs.review_digest import digests

    asked = pc.field("review_id").isin(ids)
    if args.json:
        yield json.dumps(store.summary(REGRET.name).filter(asked).to_pylist(), indent=2)
        return
    for table, wanted in ((MISTAKES, asked & (pc.field("guesses") > 0)), (REGRET, asked)):
        if table.display and (rows := store.summary(table.name).filter(wanted)):
            yield from Sheet(table.name, "", table.display, rows, _MOST_ROWS).for_terminal()
            yield ""
    for review in digests(store, ids):
        yield from _examples(store, review, args.source)
    yield f"Report: {store.path / 'report.html'}"


def _examples(store: "Store", review: dict[str, Any], typed_run: str) -> Iterator[str]:
    from minesweep.analysis.examples import example_lines
    from minesweep.base.wording import printable

    if review["mistakes"]:
        yield (
            printable(f"An example of each mistake in {store.points.get(review['point_id'], 'the games')}")
            + "\n"
        )
    for kind in review["mistakes"]:
        if row := kind["example"]:
            yield from example_lines(f"Trial {row['trial']}", row, row["proof"])
            words = [typed_run, f"point_id={row['point_id']}", "--trial", str(row["trial"])]
            yield f"  minesweep replay {shlex.join([*words, '--against', review['against']])}\n"


def _unpriced(store: "Store", ids: list[str]) -> Iterator[str]:
    from minesweep.base.wording import plural, printable

    for point_id in (at for at in ids if store.totals[at].tally.get("all", {}).get("unpriced")):
        pieces = (rows for _, rows in store.shards_with_rows("review", point_id) if rows)
        found = [row for rows in pieces for row in rows.filter(rows["cost"].is_null()).to_pylist()]
        places = "; ".join(f"trial {row['trial']}, move {row['move']}" for row in found[:_MOST_UNPRICED])
        counted = (
            f"{plural(len(found), 'position')} too wide to draw layouts from, and left out of the regret"
        )
        yield printable(f"{store.points[point_id]}: {counted}. The first: {places}.")
