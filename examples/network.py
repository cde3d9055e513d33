"""Trains a small network on positions, scores it, and enters it against ours. From this folder:

pip install torch
minesweep run experiment=positions
python network.py
"""

import numpy as np
import pandas as pd
import torch
from torch import nn

import minesweep

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"  # with gpus_per_worker, a worker sees only its own
SHOWN = torch.eye(10, device=DEVICE)  # a channel for each number; -1 picks the last, for hidden cells


class Network(nn.Module):
    """Each cell's log-odds of a mine, on a board of any size."""

    def __init__(self, width=16):
        super().__init__()
        self.first = nn.Conv2d(10, width, 3, padding=1)
        self.blocks = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for _ in range(3))
        self.density, self.last = nn.Linear(1, width), nn.Conv2d(width, 1, 1)
        self.to(DEVICE)

    def forward(self, view, mines):
        view, mines = view.to(DEVICE), mines.to(DEVICE)
        density = mines / (view < 0).sum((1, 2))
        cells = self.first(SHOWN[view.long()].permute(0, 3, 1, 2))
        cells = (cells + self.density(density[:, None])[..., None, None]).relu_()
        for block in self.blocks:
            cells = cells + block(cells).relu_()
        return self.last(cells)[:, 0].cpu()


class Solver:
    guesses_only = True  # the engine opens what is provable, and the network makes the guesses

    def __init__(self, weights):
        torch.set_num_threads(1)  # a run's workers take a core each
        self.network = Network()
        self.network.load_state_dict(torch.load(weights, map_location=DEVICE))

    @torch.inference_mode()
    def choose_batch(self, positions):
        view = torch.from_numpy(np.stack([position.view for position in positions]))
        mines = torch.tensor([position.mines for position in positions])
        safest = self.network(view, mines).masked_fill(view >= 0, torch.inf).flatten(1).argmin(1)
        return [divmod(cell, view.shape[2]) for cell in safest.tolist()]


def batches(positions, size):
    """Ids, views, probabilities and mines, of one board at a time."""
    for _, rows in positions.groupby("board"):
        tensors = map(torch.from_numpy, minesweep.arrays(rows))
        ids = np.split(rows["position_id"].to_numpy(), range(size, len(rows), size))
        yield from zip(ids, *(tensor.split(size) for tensor in tensors), strict=True)


def train(network, positions, epochs=2):
    steps = list(batches(positions.sample(frac=1, random_state=0), 32))
    optimizer = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=epochs * len(steps))
    for step in torch.randperm(epochs * len(steps)) % len(steps):
        _, view, probability, mines = steps[step]
        odds, truth = network(view, mines)[view < 0], probability[view < 0].float()
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(odds, truth).backward()
        optimizer.step()
        schedule.step()


@torch.inference_mode()
def predict(network, positions):
    rows = []
    for ids, view, _, mines in batches(positions, 256):
        rows += zip(ids, network(view, mines).sigmoid().flatten(1).numpy(), strict=True)
    return pd.DataFrame(rows, columns=["position_id", "probability"])


if __name__ == "__main__":
    torch.manual_seed(0)
    positions, network = minesweep.load("outputs/positions", "positions"), Network()
    train(network, positions[positions.split == "train"])
    torch.save(network.state_dict(), "network.pt")

    test = positions[positions.split == "test"]
    scores = minesweep.score(test, predict(network, test))
    shown = ["logic_needed", "positions", "safest_rate", "excess_risk", "mae", "excess_log_loss"]
    print(scores.loc[scores.board == "all", shown].to_string(index=False))

    # Named as a parameter, the weights are part of the solver's version.
    solvers = {Solver: {"weights": "network.pt"}, "safest": {}, "best@2": {}}
    contest = minesweep.run(experiment="games", board="expert", solver=solvers, trials=5000, workers=0)
    print(contest.tables["games"][["solver", "win_rate", "win_rate_low", "win_rate_high"]])
    paired = ["solver_a", "solver_b", "difference", "difference_low", "difference_high"]
    print(contest.tables["comparisons"][paired])
