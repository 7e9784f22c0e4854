"""The schema of a site config."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Optional

from hpcinstall.log_rule import Rule


@dataclass(frozen=True)
class JobDefaults:
    time: str
    cpus: int
    memory_per_cpu_mb: int  # 0: do not ask for memory
    gpu_request: Literal["auto", "gres", "gpus", "none"]
    account: Optional[str] = None
    qos: Optional[str] = None


@dataclass(frozen=True)
class Site:
    format: Literal["1"]
    job: JobDefaults
    explain_rules: tuple[Rule, ...] = ()
    python: Optional[str] = None  # for the job's steps, where the one that planned does not run
