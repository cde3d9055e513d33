"""The speed of what trains and scores models, per CPU-second on classic expert.

    python benchmarks/learning.py [env] [solvers] [batches] [positions] [scoring]
        [--weights FILE] [--release PYTHON]

With Jumanji installed, `env` measures it too. `--weights` is the file that examples/network.py saved, and
adds that network to `solvers`. `--release` is the Python of another installation to race `positions` with.
"""

import argparse
import contextlib
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import psutil

import minesweep
from minesweep.players.player import find_player
from minesweep_engine.game.rules import Board, Convention, Deal, Logic

CLASSIC = Deal(Board(16, 30, 99), Convention.SAFE, (0, 0))
BOARDS = 1024
ROUNDS = 5  # taken in turns. Each side's rate is its best, since a shared machine only ever slows it

Work = Callable[[], int]  # returns how many units it did


def cpu_seconds() -> float:
    """Of all our threads, and of our children, running or ended."""
    running = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return time.process_time() + running + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def race(unit: str, sides: dict[str, Work], rounds: int = ROUNDS) -> None:
    best = dict.fromkeys(sides, 0.0)
    for _ in range(rounds):
        for name, work in sides.items():
            start = cpu_seconds()
            best[name] = max(best[name], work() / (cpu_seconds() - start))
    for name, rate in best.items():
        print(f"{rate:>12,.0f} {unit} per CPU-second: {name}")


def our_steps(steps: int, **settings: object) -> Work:
    envs = gymnasium.make_vec("minesweep.env:Minesweeper-v0", BOARDS, board="expert", **settings)
    rng, _ = np.random.default_rng(0), envs.reset(seed=0)

    def work() -> int:
        """The step on which a board resets is paid for, and not counted."""
        clicks = 0
        for _ in range(steps):
            _, _, terminated, truncated, _ = envs.step(rng.integers(CLASSIC.board.cells, size=BOARDS))
            clicks += BOARDS - np.count_nonzero(terminated | truncated)
        return clicks

    return work


def jumanji_steps(steps: int) -> Work:
    """Without resets, and with its random clicks drawn beforehand."""
    import jax
    from jumanji.environments.logic.minesweeper import Minesweeper
    from jumanji.environments.logic.minesweeper.generator import UniformSamplingGenerator

    env, key = Minesweeper(UniformSamplingGenerator(16, 30, 99)), jax.random.key(0)
    first, _ = jax.jit(jax.vmap(env.reset))(jax.random.split(key, BOARDS))
    step = jax.jit(jax.vmap(env.step))
    clicks = list(jax.random.randint(key, (steps, BOARDS, 2), 0, np.array([16, 30])))

    def work() -> int:
        state = first
        for click in clicks:
            state, _ = jax.block_until_ready(step(state, click))
        return steps * BOARDS

    return work


def env(_: argparse.Namespace) -> None:
    sides = {
        "ours": our_steps(2000),
        "ours, one_hot": our_steps(300, observation="one_hot"),
        "ours, one_hot, copy=False": our_steps(1000, observation="one_hot", copy=False),
        "ours, assist=exact": our_steps(20, assist="exact"),
    }
    race("steps", sides | ({"Jumanji": jumanji_steps(500)} if find_spec("jumanji") else {}))


def games(name: str, count: int, batch: int = 256, **params: str) -> Work:
    player = find_player(name, Logic.EXACT, params, 10, batch)

    def work() -> int:
        _, own = player.play(CLASSIC, 0, count)
        assert not any(own["error"])
        return count

    return work


def solvers(args: argparse.Namespace) -> None:
    with contextlib.chdir(Path(__file__).parents[1] / "examples"):
        sides = {"careful:Careful": games("careful:Careful", 100)}
        sides["careful:Guesser, guesses_only"] = games("careful:Guesser", 1000)
        if args.weights:
            sides["network:Solver, batch=256"] = games("network:Solver", 1000, weights=args.weights)
            sides["network:Solver, batch=1"] = games("network:Solver", 300, batch=1, weights=args.weights)
        race("games", sides)


def batches(_: argparse.Namespace) -> None:
    with contextlib.chdir(Path(__file__).parent):
        race(
            "games", {"choose_batch with guesses_only, reading the odds": games("lowest_risk:Batched", 4000)}
        )


def positions(args: argparse.Namespace) -> None:
    """Whole commands, with their start-up and report."""

    def command(python: str, trials: int) -> Work:
        def work() -> int:
            with tempfile.TemporaryDirectory() as folder:
                sweep = f"experiment=positions board=expert convention=safe click=corner trials={trials}"
                words = [python, "-m", "minesweep", "run", *sweep.split(), "workers=0", f"out={folder}/run"]
                subprocess.run(words, check=True, capture_output=True)
            return trials

        return work

    sides = {"positions": command(sys.executable, 10_000)}
    race(
        "games",
        sides | ({"positions of --release": command(args.release, 10_000)} if args.release else {}),
        1,
    )


def scoring(_: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        minesweep.run("experiment=positions", "board=expert", "trials=500", "workers=0", f"out={folder}/run")
        sample = minesweep.load(f"{folder}/run", "positions").sample(30_000, replace=True, random_state=0)
    sample["position_id"] = sample["layout_id"] = [f"p{at}" for at in range(len(sample))]
    sample["probability"] = [truth.copy() for truth in sample["probability"]]
    grids = list(np.random.default_rng(0).random((len(sample), CLASSIC.board.cells), np.float32))
    forms = {"probability": grids, "cell": [[3, 5]] * len(sample), "answer": "I would open r3c5."}

    def scored(form: str) -> Work:
        predictions = pd.DataFrame({"position_id": sample["position_id"], form: forms[form]})
        return lambda: minesweep.score(sample, predictions)["positions"][0]

    race("positions", {f"score, by {form}": scored(form) for form in forms}, 2)

    columns = {
        "view": sample["view"].tolist(),
        "probability": [grid.tolist() for grid in sample["probability"]],
    }
    reply = "The 1 beside it is satisfied, so its other neighbours are safe. <answer>r3c5</answer>"
    completions = {"plain": reply, "chat": [{"role": "assistant", "content": reply}]}

    def rewarded(completion: object) -> Work:
        return lambda: len(minesweep.reward([completion] * len(sample), **columns))

    race("answers", {f"reward, {form}": rewarded(each) for form, each in completions.items()}, 2)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (env, solvers, batches, positions, scoring)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--weights", metavar="FILE", type=lambda text: str(Path(text).absolute()))
    parser.add_argument("--release", metavar="PYTHON")
    args = parser.parse_args()
    for name in args.parts or parts:
        parts[name](args)
