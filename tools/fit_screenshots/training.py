"""Train the finder and the classifier side by side, on a stream of drawn scenes."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from chance import Chance
from glyphs import Glyphs
from scenes import draw_scene
from torch import nn
from torch.nn import functional

from minesweep.boards.reading.screenshot.networks import LAYERS, PADDING, classifier_input, finder_input

STEPS = 4_000
COOLING = 2_000  # the last steps, over which the learning rate falls to zero
REPORT_EVERY = 250
NEW_SCENES = 4  # at each step. Drawing is dear, so every scene is used a few times
SCENES_KEPT, PATCHES_KEPT = 6_000, 100_000
SCENE_BATCH, PATCH_BATCH = 10, 112


class Network(nn.Module):
    """One of the reader's networks, with batch normalisation, which `exported` folds into the weights."""

    def __init__(self, name: str, channels: int) -> None:
        super().__init__()
        self.name, self.convolutions = name, nn.ModuleList()
        mode = {"edge": "replicate", "constant": "zeros"}[PADDING[name]]
        for layer in LAYERS[name]:
            shape = (layer.size, layer.stride, layer.padding, layer.dilation)
            is_last = layer is LAYERS[name][-1]
            self.convolutions.append(
                nn.Conv2d(channels, layer.channels, *shape, bias=is_last, padding_mode=mode)
            )
            channels = layer.channels
        self.norms = nn.ModuleList(
            nn.BatchNorm2d(layer.channels, momentum=0.02) for layer in LAYERS[name][:-1]
        )
        self.to(memory_format=torch.channels_last)

    def forward(self, inputs: np.ndarray) -> torch.Tensor:
        x = torch.from_numpy(inputs).permute(0, 3, 1, 2)
        for convolution, norm in zip(self.convolutions, self.norms, strict=False):
            y = norm(convolution(x)).relu_()
            x = x + y if x.shape == y.shape else y
        return self.convolutions[-1](x)

    def exported(self) -> Iterator[tuple[str, np.ndarray]]:
        for index, convolution in enumerate(self.convolutions):
            kernel, bias = convolution.weight, convolution.bias
            if bias is None:
                norm = self.norms[index]
                gain = norm.weight / (norm.running_var + norm.eps).sqrt()
                kernel, bias = kernel * gain[:, None, None, None], norm.bias - gain * norm.running_mean
            yield (
                f"{self.name}.{index}.kernel",
                kernel.permute(2, 3, 1, 0).detach().half().contiguous().numpy(),
            )
            yield f"{self.name}.{index}.bias", bias.detach().half().numpy()


class Muon(torch.optim.Optimizer):
    """Keller Jordan's optimiser: momentum, made orthogonal. PyTorch's own takes no convolution kernels."""

    def __init__(self, kernels: list[nn.Parameter], lr: float) -> None:
        super().__init__(kernels, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for kernel in group["params"]:
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
            momentum.mul_(0.9).add_(kernel.grad)
            update = (kernel.grad + 0.9 * momentum).flatten(1)
            update /= update.norm() + 1e-12
            for _ in range(5):  # Newton-Schulz steps, which bring every singular value near to 1
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            kernel.mul_(1 - 0.03 * group["lr"]).sub_(update.view(kernel.shape), alpha=group["lr"])


def train(fonts: Path, steps: int) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
    """Yield a line of progress and the weights so far, every so often and after the last step."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    chance = Chance(0)
    glyphs = Glyphs(fonts, chance)
    finder, classifier = networks = nn.ModuleList([Network("finder", 5), Network("classifier", 6)])
    kernels = [convolution.weight for network in networks for convolution in network.convolutions[:-1]]
    others = [weight for weight in networks.parameters() if all(weight is not kernel for kernel in kernels)]
    optimisers = [Muon(kernels, 0.015), torch.optim.Adam(others, 0.004)]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            each, lambda step: min((step + 1) / 50, 1, (steps - step) / COOLING)
        )
        for each in optimisers
    ]
    scenes, patches, recent = deque(maxlen=SCENES_KEPT), deque(maxlen=PATCHES_KEPT), []
    for step in range(1, steps + 1):
        for _ in range(NEW_SCENES if scenes else 200):
            scene = draw_scene(chance, glyphs)
            scenes.append((scene.picture, scene.answers))
            patches.extend(scene.patches)
        pictures, answers = _batch(chance, scenes, SCENE_BATCH)
        losses = _finder_losses(finder(finder_input(pictures)), torch.from_numpy(answers).float())
        pictures, symbols = _batch(chance, patches, PATCH_BATCH)
        logits = classifier(classifier_input(pictures)).flatten(1)
        losses["symbol"] = functional.cross_entropy(logits, torch.from_numpy(symbols))
        networks.zero_grad()
        sum(losses.values()).backward()
        for each in (*optimisers, *schedules):
            each.step()
        recent.append([loss.item() for loss in losses.values()])
        if step % REPORT_EVERY == 0 or step == steps:
            means = ", ".join(
                f"{name} {mean:.4f}" for name, mean in zip(losses, np.mean(recent, 0), strict=True)
            )
            yield f"step {step}: {means}", dict(pair for network in networks for pair in network.exported())
            recent.clear()


def _batch(chance: Chance, examples: deque, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Stack a random choice of examples, and swap the colour channels in a quarter of them."""
    pictures, answers = map(np.array, zip(*chance.choices(examples, k=size), strict=True))
    pictures[: size // 4] = pictures[: size // 4][..., chance.sample(range(3), 3)]
    return pictures, answers


def _finder_losses(outputs: torch.Tensor, answers: torch.Tensor) -> dict[str, torch.Tensor]:
    inside = answers[:, 0]
    surprise = functional.binary_cross_entropy_with_logits(outputs[:, :2], answers[:, :2], reduction="none")
    # Places near a board's edge count more, since one row too many or too few spoils a whole reading.
    edge = functional.max_pool2d(inside, 5, 1, 2) + functional.max_pool2d(-inside, 5, 1, 2)
    return {
        "inside": (surprise[:, 0] * (1 + 2 * edge)).mean(),
        "opened": 0.4 * (surprise[:, 1] * inside).mean(),
        "phase": ((outputs[:, 2:] - answers[:, 2:]).square().mean(1) * inside).mean(),
    }
