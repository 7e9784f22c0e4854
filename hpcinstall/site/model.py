"""The schema of a site config."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Optional

from hpcinstall.hardware.archs import parse_archs
from hpcinstall.log_rule import Rule


@dataclass(frozen=True)
class JobDefaults:
    time: str
    cpus: int
    memory_per_cpu_mb: int  # 0: do not ask for memory
    gpu_request: Literal["auto", "gres", "gpus", "none"]
    account: Optional[str] = None
    qos: Optional[str] = None
    scratch: Optional[str] = None


@dataclass(frozen=True)
class BuildPartition:
    partition: Optional[str] = None
    account: Optional[str] = None
    qos: Optional[str] = None
    constraint: Optional[str] = None


@dataclass(frozen=True)
class SiteNodes:
    """The hardware of the nodes that fit the first three."""

    partition: tuple[str, ...] = ()
    feature: Optional[str] = None
    gres: Optional[str] = None
    gpu: Optional[str] = None
    gpu_arch: Optional[str] = None
    driver: Optional[str] = None
    cpu: Optional[str] = None

    @property
    def gpu_archs(self) -> tuple[str, ...]:
        return parse_archs(self.gpu_arch) if self.gpu_arch else ()


@dataclass(frozen=True)
class Site:
    format: Literal["1"]
    job: JobDefaults
    build: BuildPartition = field(default_factory=BuildPartition)
    nodes: tuple[SiteNodes, ...] = ()
    explain_rules: tuple[Rule, ...] = ()
    python: Optional[str] = None  # for the job's steps, where the one that planned does not run
