"""A component is a toolkit, library or compiler whose files were found."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Optional

from hpcinstall.findings import Finding

Origin = Literal["module", "environment", "system"]


@dataclass(frozen=True)
class Component:
    version: Optional[str]
    root: str
    vendor: Optional[str]
    origin: Origin
    module: Optional[str]
    requested: bool  # the user loaded its module, or named it with -D or -e
    include_dirs: tuple[str, ...] = ()
    library_dirs: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    programs: dict[str, str] = field(default_factory=dict)
    # Names that builds look for and this installation lacks, with the file that each should lead to.
    missing_links: dict[str, str] = field(default_factory=dict)
    stub_dirs: tuple[str, ...] = ()  # to link against, never to load


@dataclass(frozen=True)
class Stack:
    """All that an environment offers a build."""

    components: dict[str, Component]
    module_prefixes: tuple[str, ...] = ()  # of every loaded module, the last loaded first
    runtime_dirs: tuple[str, ...] = ()  # where this environment's programs get their libraries
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class BuildTools:
    cmake: Optional[str]
    cmake_version: tuple[int, ...]
    ninja: Optional[str]
    make: Optional[str]
