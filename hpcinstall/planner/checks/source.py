"""What stands in the way in the source tree itself."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator

from hpcinstall.findings import Finding
from hpcinstall.planner.build import Build
from hpcinstall.source.model import Source


def check_submodules(build: Build, source: Source) -> Iterator[Finding]:
    demands = sorted(build.demands("submodule"), key=lambda pair: not (pair[1] and pair[0].strict))
    if not demands:
        return
    places = {demand.value: demand.location for demand, _ in reversed(demands)}
    fix = f"git -C {shlex.quote(source.root)} submodule update --init --recursive"
    yield Finding(
        "submodules-missing",
        "error" if demands[0][1] and demands[0][0].strict else "warning",
        "\n".join(
            [
                "the build uses git submodules that are empty",
                *(f"{path}, in {location}" for path, location in sorted(places.items())[:5]),
            ]
        ),
        fix if source.is_git_checkout else "an archive of a repository lacks them: git clone --recursive URL",
    )


def check_can_be_planned(build: Build, source: Source) -> Iterator[Finding]:
    options, system = build.options, source.build_system
    if source.could_be:
        message = f"{source.name} is built with {system}, and could also be built with {source.could_be}"
        yield Finding("build-system-chosen", "note", message, f"for that, add --build-system {source.could_be}")
    if system == "pip" and options.prefix:
        message = "--prefix does nothing here: a Python package goes into its environment"
        yield Finding("ignored-variable", "warning", message, "leave it out; --python chooses the environment")
    if options.defines and system in ("pip", "command") and not (source.cmake_tops or _is_for_meson(source)):
        name, value = next(iter(options.defined.items()))
        message = f"-D {name} is for CMake, which this build was not seen to run"
        yield Finding("ignored-variable", "warning", message, f"give -e {shlex.quote(f'{name}={value}')} instead")
    if source.reaches_outside and (source.writes_into_itself or system != "cmake"):
        parent, folder = os.path.split(source.root)
        yield Finding(
            "writes-into-source",
            "warning",
            ("this build will write into your source" if system == "cmake" else "this build may miss some of its files")
            + f"\na copy of the source is not enough, since {source.reaches_outside} names a file outside it",
            f"give {shlex.quote(parent)} as the source, with --source-subdir "
            + shlex.quote(os.path.normpath(f"{folder}/{source.subdir}")),
        )


def _is_for_meson(source: Source) -> bool:
    return bool(source.python and source.python.backend == "mesonpy")
