"""Publish a finished run as a dataset: Parquet tables, figures and a card.

The hub gets one commit, or none if nothing changed. It needs a token: `hf auth login`, or HF_TOKEN.
A publish that would lose published results is refused. Of your own code, only its name, version, numbers
and booleans are published, and of an error only its kind.

examples:
  minesweep publish outputs/benchmark --to dataset
  minesweep publish outputs/benchmark --repo my-lab/minesweeper --dry-run
  minesweep publish outputs/benchmark --repo my-lab/minesweeper --tag v1.0
  minesweep publish outputs/mine --repo my-lab/minesweeper --extend
  minesweep publish outputs/mine solver=mine:Bot --repo their-lab/minesweeper --pr --author "A. Lovelace"
"""

import argparse
from pathlib import Path

from minesweep.base.errors import InputError, MinesweepError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run folder, or a dataset to publish elsewhere")
    parser.add_argument(
        "overrides", metavar="KEY=VALUE", nargs="*", help="publish only these games, and their reviews"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--repo", metavar="USER/NAME", help="a dataset on the Hugging Face hub, made if new")
    where.add_argument("--to", metavar="DIR", type=Path, help="a folder, instead of the hub")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--extend", action="store_true", help="keep what is published, and add this run")
    how.add_argument("--replace", action="store_true", help="give up published results that this run lacks")
    parser.add_argument("--pr", action="store_true", help="extend someone else's dataset, in a pull request")
    parser.add_argument(
        "--share",
        metavar="KEY",
        action="append",
        default=[],
        help="publish this text or mapping parameter too; may be repeated",
    )
    parser.add_argument(
        "--title", metavar="TEXT", help="for the card and its BibTeX; later publishes keep it"
    )
    parser.add_argument(
        "--author",
        metavar="NAME",
        action="append",
        default=[],
        help="likewise; with --pr, who made the new entries. May be repeated",
    )
    parser.add_argument("--tag", help="tag the commit; a tag that exists is never moved")
    parser.add_argument("--private", action="store_true", help="make the repository private")
    parser.add_argument("--dry-run", action="store_true", help="list what would go, and change nothing")
    parser.add_argument(
        "--license",
        "--licence",
        metavar="ID",
        help="the data's licence (the published one, or cc-by-4.0)",
    )


def execute(args: argparse.Namespace) -> int:
    if args.to is None and args.repo is None:
        raise InputError("say where to publish: --repo USER/NAME for the hub, or --to DIR for a folder.")
    if args.to is not None and (args.tag is not None or args.private or args.pr):
        raise InputError("--tag, --private and --pr are for the hub. Leave them out, or use --repo for --to.")
    owners = [f"--{name}" for name in ("replace", "tag", "private", "title") if getattr(args, name)]
    if args.pr and owners:
        raise InputError(f"{owners[0]} is for the dataset's owner, and --pr only adds results. Leave it out.")

    from minesweep.dataset.licences import licence_id

    licence = None if args.license is None else licence_id(args.license)

    from minesweep.dataset import publish
    from minesweep.dataset.draft import Wishes

    authors, entrants = ((), args.author) if args.pr else (args.author, ())
    wishes = Wishes(
        args.extend or args.pr,
        args.replace,
        args.share,
        licence,
        args.title,
        authors,
        entrants,
        args.overrides,
    )
    if args.to is not None:
        lines = publish.to_folder(args.run, args.to.expanduser(), wishes, args.dry_run)
    else:
        lines = publish.to_hub(args.run, args.repo, wishes, args.dry_run, args.tag, args.private, args.pr)
    try:
        for line in lines:
            print(line, flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise MinesweepError(f"could not publish: {error}") from None
    return 0
