"""Show one stored game move by move, with the odds of each guess and its cost beside best's move.

A user's game is shown from its stored clicks, so none of their code runs.
It saves the layout as an .mbf file, and the position before each guess as a .mine file.
Where the run has several points, overrides choose one, with the keys of `minesweep run` or point_id.

examples:
  minesweep replay outputs/games --trial 7 board=expert solver=best
  minesweep replay outputs/games --trial 7 board=expert solver=careful:Careful --to lost
  minesweep replay hf://datasets/my-lab/minesweeper --trial 7 board=expert solver=best
"""

import argparse
import json
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", metavar="SOURCE", help="a run folder, an exported folder, or hf://datasets/USER/NAME"
    )
    parser.add_argument("overrides", metavar="OVERRIDE", nargs="*", default=[], help="KEY=VALUE")
    parser.add_argument("--trial", metavar="N", required=True, help="the game's number, from 0")
    parser.add_argument(
        "--to",
        metavar="DIR",
        type=Path,
        help="where to save (default: RUN/replays; for a dataset, outputs/NAME-replays)",
    )
    parser.add_argument(
        "--against", metavar="SOLVER", default="best", help="the reference: best (default), fast or best@2"
    )
    parser.add_argument("--json", action="store_true", help="print the game as JSON")
    parser.add_argument("--every-move", action="store_true", help="draw the board at safe moves too")
    parser.add_argument("--config-dir", "-cd", metavar="DIR", type=Path, help="holds your solver/ files")


def execute(args: argparse.Namespace) -> int:
    from rich.console import Console

    from minesweep.analysis.pricing import reference_named
    from minesweep.base.compiling import compile_engine
    from minesweep.base.errors import MinesweepError
    from minesweep.dataset.sources import open_store
    from minesweep.model.axes import whole
    from minesweep.runs.plan.overrides import Overrides
    from minesweep.runs.replay import game, output, source

    trial, reference = whole(0)("--trial", args.trial), reference_named(args.against)
    store = open_store(args.run)
    overrides = Overrides.parse(args.overrides)
    overrides.config_dir = args.config_dir or overrides.config_dir
    point = source.one_point(store, overrides)
    stored = game.stored_outcome(store, point, trial)
    player = source.player_of(store, point, trial, overrides)
    compile_engine([*player.engine_parts, reference.label, "rollouts"])
    replay = game.play_again(point, player, trial, args.against)
    if args.json:
        print(json.dumps(output.to_dict(replay), allow_nan=False))
    else:
        output.show(replay, Console(), args.every_move)

    directory = args.to or store.beside("replays")
    try:
        names = output.save(replay, directory)
    except OSError as error:
        raise MinesweepError(
            f"cannot save in {directory}: {error.strerror}. Name a folder with --to."
        ) from None
    print(f"\nSaved in {directory}:", *names, sep="\n  ", file=sys.stderr if args.json else sys.stdout)
    if not stored.fits(replay.outcome):
        raise MinesweepError(
            f"this is not the stored game, which was {stored}. The solver does not repeat its play: look for "
            "a time limit, a clock, an unseeded generator, or a change without a new version."
        )
    return 0
