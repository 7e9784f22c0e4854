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


def check_can_be_planned(source: Source) -> Iterator[Finding]:
    if source.build_system != "cmake":
        by_hand = f'eval "$(hpcinstall env {shlex.quote(source.root)})", and then run pip yourself on a GPU node'
        yield Finding(
            "unsupported-source",
            "error",
            f"{source.root} is built by setup.py, and hpcinstall builds only CMake projects",
            f"add --source-subdir {shlex.quote(source.below_top)}; or {by_hand}" if source.below_top else by_hand,
        )
    if source.writes_into_itself and source.reaches_outside:
        parent, folder = os.path.split(source.root)
        yield Finding(
            "writes-into-source",
            "warning",
            "this build will write into your source\n"
            f"it cannot use a copy, since {source.reaches_outside} names a file outside the source",
            f"give {shlex.quote(parent)} as the source, with --source-subdir "
            + shlex.quote(os.path.normpath(f"{folder}/{source.subdir}")),
        )
