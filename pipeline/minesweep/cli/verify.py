"""Check a run or a dataset: checksums, summaries against rows, and a random sample against the engine.

Built-in solvers play again. A user's games are all checked from their clicks, and fail if their guesses turn
out better than the odds allow. A solver that the data names is never imported or run.

examples:
  minesweep verify outputs/benchmark
  minesweep verify dataset --sample all
  minesweep verify hf://datasets/my-lab/minesweeper --revision v1.0
"""

import argparse
import secrets
import sys

_MOST_NAMED = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a run folder, an exported folder, or hf://datasets/USER/NAME"
    )
    parser.add_argument(
        "--revision", help="a tag, branch or commit on the hub, or refs/pr/N for a pull request"
    )
    parser.add_argument(
        "--sample",
        metavar="N",
        type=_sample,
        default=1000,
        help="rows of each table to replay, or `all` (%(default)s)",
    )
    parser.add_argument("--seed", type=int, help="draw the same sample as before; a new one by default")


def execute(args: argparse.Namespace) -> int:
    from minesweep.base.wording import plural, printable
    from minesweep.dataset.verify import verify

    seed = secrets.randbelow(10**9) if args.seed is None else args.seed
    print(f"Verifying, with --seed {seed}. The engine compiles first if it has to.", file=sys.stderr)
    findings = verify(args.source, args.revision, args.sample, seed)
    for what, count in findings.checked.items():
        print(f"{count:>15,}  {what}")
    for reason, points in findings.skipped.items():
        named = f" ({', '.join(sorted(points))})" if len(points) <= _MOST_NAMED else ""
        print(printable(f"Not fully checked: {plural(len(points), 'point')}{named}, {reason}."))
    for problem in findings.problems:
        print(f"FAILED  {printable(problem)}")
    if findings.unlisted:
        print(f"... and {findings.unlisted:,} more.")
    if findings.unfinished:
        print(printable(findings.unfinished))
    print("Never checked: processor times, token counts, the kinds of errors, figures, conf/ and lm_eval/.")
    print("Verification failed." if findings.problems else "Verified.")
    return 1 if findings.problems else 0


def _sample(text: str) -> int | None:
    if text.lower() == "all":
        return None
    try:
        if (count := float(text)) >= 0 and count.is_integer():
            return int(count)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a count. Give one such as 1000, or all.")
