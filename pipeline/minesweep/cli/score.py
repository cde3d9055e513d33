"""Score a model's predictions against the exact labels of `positions`.

PREDICTIONS is a .parquet, .csv or .jsonl file, or a compressed one such as .jsonl.gz.
It has `position_id`, and one of:
  probability   each cell's chance of a mine, row by row; the lowest hidden one is the model's move
  cell          the move, as [row, col]
  answer        a language model's reply, as text or a chat message; its last marked answer is the move

A position with no prediction, or with an illegal one, counts against the model.

examples:
  minesweep score outputs/positions predictions.parquet
  minesweep score outputs/positions rows_with_replies.jsonl.gz --column response
  minesweep score hf://datasets/my-lab/minesweeper answers.jsonl --split validation --json
"""

import argparse
import json
import sys
from pathlib import Path

_LEGAL = {
    "probability": "It takes a probability from 0 to 1 for every hidden cell.",
    "cell": "It takes a hidden cell of the board.",
    "answer": "It takes one hidden cell, marked or alone in the last sentence. Thinking does not count.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a run folder, an exported folder, or hf://datasets/USER/NAME"
    )
    parser.add_argument("predictions", metavar="PREDICTIONS", type=Path, help="the model's file")
    parser.add_argument(
        "--column",
        metavar="NAME",
        help="the column of predictions; needed if it has another name, or the file also carries the labels",
    )
    parser.add_argument(
        "--split",
        choices=("train", "validation", "test", "all"),
        default="test",
        help="the positions to score (%(default)s)",
    )
    parser.add_argument("--revision", help="a tag, branch or commit on the hub")
    parser.add_argument("--json", action="store_true", help="print a list with an object for each row")


def execute(args: argparse.Namespace) -> int:
    from minesweep.base.errors import InputError
    from minesweep.base.wording import plural
    from minesweep.dataset.loading import load
    from minesweep.scoring.display import sheet
    from minesweep.scoring.grading import score_matched
    from minesweep.scoring.prediction_files import read_predictions
    from minesweep.scoring.predictions import match

    given = read_predictions(args.predictions)
    positions = load(args.source, "positions", args.revision)
    predictions = match(given, positions, args.column)
    chosen = (positions["split"] == args.split).to_numpy() | (args.split == "all")
    if not chosen.any():
        raise InputError(f"{args.source} has no position in the {args.split} split. Try --split all.")
    if elsewhere := int((predictions.rows[~chosen] > 0).sum()):
        if not predictions.rows[chosen].any():
            raise InputError(
                f"no prediction is for a position of the {args.split} split. Name theirs with --split."
            )
        print(f"Left out {plural(elsewhere, 'prediction')} for other splits.", file=sys.stderr)
    scores = score_matched(positions[chosen], predictions.only(chosen))
    if illegal := int((predictions.rows[chosen] > 0).sum() - scores["answered"][0]):
        print(
            f"No legal move in {plural(illegal, 'prediction')}. {_LEGAL[predictions.form]}", file=sys.stderr
        )
    if args.json:
        print(json.dumps(scores.astype(object).where(scores.notna(), None).to_dict("records"), indent=2))
    else:
        print(*sheet(f"scores ({args.split})", scores).for_terminal(), sep="\n")
    return 0
