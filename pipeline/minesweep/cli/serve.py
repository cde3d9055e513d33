"""Analyse, play and review games in the browser.

With a SOURCE, the pages also show a run's figures, tables and progress, and review its stored games.
The server answers only this machine, unless you give --host. Stop it with Ctrl-C.

examples:
  minesweep serve
  minesweep serve outputs
  minesweep serve outputs/games --host 0.0.0.0
  minesweep serve hf://datasets/my-lab/minesweeper --port 9000 --no-open
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        metavar="SOURCE",
        nargs="?",
        help="a run folder, a dataset's folder, a folder that holds several, or hf://datasets/USER/NAME",
    )
    add(
        "--host",
        metavar="ADDRESS",
        help="listen on this address, such as 0.0.0.0 in a container; the printed address then holds a "
        "random token, which every request needs",
    )
    add(
        "--port",
        type=int,
        metavar="N",
        help="default: 8099, or a free one if that is taken; 0 is any free one",
    )
    add(
        "--share",
        metavar="KEY",
        action="append",
        default=[],
        help="show this text parameter of your code, which is otherwise withheld; may be repeated",
    )
    add("--no-open", action="store_true", help="only print the address, and open no browser")


def execute(args: argparse.Namespace) -> int:
    from minesweep.web.server import serve
    from minesweep.web.sources import Source

    source = None if args.source is None else Source.named(args.source, args.share)
    serve(source, args.host, args.port, open_browser=not args.no_open)
    return 0
