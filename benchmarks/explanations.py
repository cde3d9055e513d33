"""How many of the proofs met in expert games are explained step by step, and at what length.

    python benchmarks/explanations.py [--games 200]

`fast` guesses. Each time single clues stick, the position is analysed and its safe cells are opened. A proof
that stays on the board from one position to the next is counted once.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

import numpy as np

import minesweep
from minesweep.analysis.proof import Proof
from minesweep_engine.game.rules import HIDDEN, Logic
from minesweep_engine.inference.assessment import deduce

SEED = 3201  # not used while the search was written


def proofs_met(trial: int, seed: int) -> Iterator[Proof]:
    game = minesweep.deal("expert", convention="opening", click="r3c3", seed=seed, trial=trial)
    seen = set()
    while not (game.won or game.lost):
        cells = np.argwhere(deduce(game.view, game.mines, Logic.SINGLE).safe).tolist()
        if not cells:
            analysis = minesweep.analyze(game, rollouts=0)
            for proof in analysis.proofs:
                if not seen.issuperset(proven := proof.safe + proof.certain_mines):
                    seen.update(proven)
                    yield proof
            cells = analysis.safe or [analysis.best]
        for row, col in cells:
            if game.view[row, col] == HIDDEN:
                game.open(row, col)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seed", type=int, default=SEED)
    args, kinds = parser.parse_args(), defaultdict(list)
    for trial in range(args.games):
        for proof in proofs_met(trial, args.seed):
            kinds[f"`{proof.logic}`" + ", with the mine count" * proof.uses_mine_count].append(proof.steps)
    print("| logic | proofs | explained | with a supposition | steps, median | steps, most |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for kind, arguments in kinds.items():
        explained = sum(all(step.kind != "search" for step in steps) for steps in arguments)
        supposing = sum(any(step.depth for step in steps) for steps in arguments)
        lengths = list(map(len, arguments))
        print(
            f"| {kind} | {len(arguments):,} | {explained:,} | {supposing:,} "
            f"| {median(lengths):g} | {max(lengths)} |"
        )


if __name__ == "__main__":
    main()
