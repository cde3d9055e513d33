"""The settings of one `run` command other than its points: output folder, workers, and text to record."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from minesweep.model.resources import Resources
from minesweep.runs.environment import Environment
from minesweep.runs.plan.config import Config


@dataclass(frozen=True)
class Order:
    title: str
    out: Path
    cluster: str
    workers: int | None
    command: str  # as stored: without out, cluster, workers or resources, and with `exec:` commands blanked
    again: str  # the full command, for the user to repeat
    alone: str  # the full command with workers=0
    config: str | None = None  # resolved, as YAML
    environment: Environment = field(default_factory=Environment)
    resources: Resources = field(default_factory=Resources)

    @classmethod
    def of(cls, config: Config) -> Self:
        typed = config.overrides
        alone = replace(typed, values=typed.values | {"workers": "0"})
        commands = typed.command(private=False), typed.command(private=True), alone.command(private=True)
        places = config.out, config.cluster, config.workers
        stored = config.to_yaml(private=False)
        return cls(config.experiment, *places, *commands, stored, Environment.of(config), config.resources)
