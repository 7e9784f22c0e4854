"""What was learnt from a source tree."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Optional


@dataclass(frozen=True)
class Guard:
    """One condition on the way to a command: that a variable is true, or false."""

    variable: Optional[str]  # None: a condition that cannot be judged without running CMake
    wanted: bool = True


@dataclass(frozen=True)
class Use:
    """A place where the project looks for a component, or builds with it."""

    component: str
    location: str  # file:line
    required: bool  # configuring fails without it, if this place is reached
    guards: tuple[Guard, ...] = ()
    package: Optional[str] = None  # as given to find_package


@dataclass(frozen=True)
class Switch:
    component: str
    variable: str
    location: str


@dataclass(frozen=True)
class Source:
    root: str
    subdir: str  # of the top CMakeLists.txt; "." for the root
    name: str
    version: Optional[str] = None
    languages: tuple[str, ...] = ()  # those of c, cxx and fortran that it is sure to enable
    uses: tuple[Use, ...] = ()
    switches: tuple[Switch, ...] = ()
    option_defaults: dict[str, bool] = field(default_factory=dict)
    reads_environment: frozenset[str] = frozenset()
    sets_variables: frozenset[str] = frozenset()
    writes_into_itself: bool = False
    reaches_outside: Optional[str] = None  # where it names a file above its root
    chooses_gpu_archs: bool = False  # through FindCUDA or a list of its own, whatever CMake is told
    needs_make: bool = False


def cmake_truth(value: str) -> bool:
    """As CMake's if() judges a variable with this value."""
    value = value.upper()
    return value not in ("", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND") and not value.endswith("-NOTFOUND")
