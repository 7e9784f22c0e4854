"""A kind of node that a build is meant to run on, with one kind of its GPUs, and what is known of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Optional


@dataclass(frozen=True)
class Target:
    partition: str
    nodes: str  # a hostlist
    gres: Optional[str] = None  # the type of its GPU in Slurm: "" if it has no name, None if Slurm lists no GPU
    features: tuple[str, ...] = ()
    has_gpu: bool = False  # by Slurm's word
    has_other_gpus: bool = False  # on the same nodes
    gpu_archs: tuple[str, ...] = ()
    gpu_known_by: Optional[Literal["job", "site", "name"]] = None
    gpu: Optional[str] = None
    driver: Optional[str] = None
    cpu: Optional[str] = None
    os: Optional[str] = None
    reaches_index: Optional[bool] = None
    age_days: Optional[float] = None  # of what a job saw

    @property
    def label(self) -> str:
        nodes = self.nodes if len(self.nodes) < 40 else f"{self.nodes[:36]}..."
        return f"{nodes} ({self.gres})" if self.gres else nodes


def age_text(days: float) -> str:
    return "today" if days < 1 else "a day ago" if days < 2 else f"{days:.0f} days ago"
