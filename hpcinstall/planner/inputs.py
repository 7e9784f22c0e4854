"""What the planner is given: the user's wishes, and what the readers found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Optional

from hpcinstall.components.model import Abilities, Stack
from hpcinstall.modules.model import ModuleState
from hpcinstall.slurm.model import JobRequest


@dataclass(frozen=True)
class Options:
    """The command line. Paths are absolute."""

    source_subdir: str = "."
    patches: tuple[str, ...] = ()
    out: Optional[str] = None
    prefix: Optional[str] = None
    with_: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    defines: Mapping[str, str] = field(default_factory=dict)  # a key is NAME or NAME:TYPE
    environment: Mapping[str, str] = field(default_factory=dict)
    gpu_archs: tuple[str, ...] = ()
    site: Optional[str] = None
    local: bool = False
    until: Optional[Literal["configure"]] = None
    ignore: tuple[str, ...] = ()
    job: JobRequest = field(default_factory=JobRequest)

    @property
    def defined(self) -> dict[str, str]:
        """The -D values by bare name."""
        return {key.partition(":")[0]: value for key, value in self.defines.items()}

    @property
    def given(self) -> dict[str, str]:
        """Both the -e and the -D values."""
        return {**self.environment, **self.defined}


@dataclass(frozen=True)
class Survey:
    """The login shell as the readers saw it, with -m and -e applied."""

    env: Mapping[str, str]
    modules: ModuleState
    stack: Stack
    read_by_modulefiles: frozenset[str] = frozenset()
    abilities: Abilities = field(default_factory=Abilities)
