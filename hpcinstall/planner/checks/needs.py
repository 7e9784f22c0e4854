"""Programs and packages outside the catalog that the project cannot do without."""

from __future__ import annotations

import os
import re
import shlex
import string
from collections.abc import Iterator

from hpcinstall.components.model import BuildTools, Problem, Swap
from hpcinstall.findings import Finding
from hpcinstall.planner.build import Build
from hpcinstall.planner.checks.cmake import tool_not_found
from hpcinstall.source.model import Source

_MODULE_OF_PROGRAM = {"autoreconf": "autoconf"}


def check_programs(build: Build, source: Source, tools: BuildTools) -> Iterator[Finding]:
    if source.build_system in ("make", "autotools") and not tools.make:
        yield tool_not_found("make is not on PATH", "make")
    for demand, _ in build.demands("program"):
        if demand.value not in tools.others:
            message = f"{demand.value} is not on PATH\n{demand.location} needs it"
            yield tool_not_found(message, _MODULE_OF_PROGRAM.get(demand.value, demand.value))
    for demand in (demand for demand, is_sure in build.demands("build_file") if is_sure):
        example = f"{source.root}/{demand.value}"
        wanted = re.sub(r"[._-][a-z]+$", "", example)
        yield Finding(
            "build-file-missing",
            "error",
            f"{demand.location} includes {os.path.basename(wanted)}, which you are meant to write",
            f"cp {shlex.quote(example)} {shlex.quote(wanted)}",
        )


def check_prerequisites(build: Build, source: Source) -> Iterator[Finding]:
    """All at once, since CMake would stop at the first."""
    if source.build_system == "pip":  # its build requirements bring such packages
        return
    absent, given = build.survey.absent_files, [name.lower() for name in build.options.decided]
    missing = {
        need.name: need.location
        for need in source.prerequisites
        if need.files and absent.issuperset(need.files) and build.choice.reaches(need.guards)
        if not any(need.name.lower() in name for name in given)
    }
    if missing:
        yield Problem(
            "dependency-not-found",
            "error" if source.build_system == "cmake" else "warning",  # a command may build them first
            "\n".join(
                [
                    f"the project requires {', '.join(missing)}, and no such files were found",
                    *(f"{location} requires {name}" for name, location in missing.items()),
                ]
            ),
            f"load what has them (`module avail {' '.join(map(str.lower, missing))}`), or add -e CMAKE_PREFIX_PATH=DIR",
            swaps=tuple(Swap(_module_pattern(name)) for name in missing),
        )


def _module_pattern(package: str) -> str:
    """Eigen3 is in Eigen, PNG in libpng, and FFTW3 in cray-fftw."""
    return rf"(lib|cray-)?{re.escape(package.lower().rstrip(string.digits))}\d*(-turbo)?"
