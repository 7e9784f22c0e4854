"""What was learnt from a source tree."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Optional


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
class Setting:
    """An option that must have some value, if its component is on."""

    component: str
    variable: str
    value: str
    location: str


DemandKind = Literal[
    "cxx_standard",  # the value is a year, as 17
    "cuda_standard",
    "cmake",  # the oldest version that will do
    "old_policy",  # CMP0026, set to OLD
    "package",  # of find_package, in lower case
    "language",
    "cuda_version",
    "gpu_arch",  # one that it builds for, whatever it is told
    "cuda_library",  # cublas
    "blas_integer",  # BLA_SIZEOF_INTEGER
    "torch",  # "extension" where torch's own CUDAExtension builds it
    "submodule",  # the path of one that is empty
]


@dataclass(frozen=True)
class Demand:
    """Something other than a component that the project needs, if the place that says so is reached."""

    kind: DemandKind
    value: str
    location: str
    guards: tuple[Guard, ...] = ()
    strict: bool = True  # the build fails without it, and does not go on with something else


@dataclass(frozen=True)
class Source:
    root: str
    subdir: str  # of the top CMakeLists.txt; "." for the root
    name: str
    version: Optional[str] = None
    build_system: Literal["cmake", "python"] = "cmake"
    languages: tuple[str, ...] = ()  # those of c, cxx and fortran that it is sure to enable
    uses: tuple[Use, ...] = ()
    switches: tuple[Switch, ...] = ()
    settings: tuple[Setting, ...] = ()
    demands: tuple[Demand, ...] = ()
    options: frozenset[str] = frozenset()
    option_defaults: dict[str, bool] = field(default_factory=dict)
    reads_environment: frozenset[str] = frozenset()
    sets_variables: frozenset[str] = frozenset()
    find_modules: frozenset[str] = frozenset()  # the packages, in lower case, for which it has a FindNAME.cmake
    compiled_files: int = 0
    is_git_checkout: bool = False
    dropped_by_cmake_4: Optional[str] = None  # where it, or something that it holds, declares a version below 3.5
    writes_into_itself: bool = False
    below_top: Optional[str] = None  # a folder with a CMakeLists.txt, where the top has none
    reaches_outside: Optional[str] = None  # where it names a file above its root
    chooses_gpu_archs: bool = False  # through FindCUDA or a list of its own, whatever CMake is told
    overrides_nvcc: bool = False  # it tells nvcc to take any host compiler
    needs_make: bool = False


def cmake_truth(value: str) -> bool:
    """As CMake's if() judges a variable with this value."""
    value = value.upper()
    return value not in ("", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND") and not value.endswith("-NOTFOUND")
