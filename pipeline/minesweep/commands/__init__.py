"""One module per command, each with `add_arguments(parser)` and `execute(args) -> int`.

A module's docstring is its `--help` text. Heavy imports belong inside `execute`.
"""

COMMANDS = {
    "run": "run an experiment; with no argument, `papers`",
    "analyze": "analyse one position: safe cells, odds and the best move",
    "replay": "show one stored game, move by move",
}
