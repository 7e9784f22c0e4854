"""The work directory, and the build."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hpcinstall.findings import Finding
from hpcinstall.job.steps import FOR_PIP, Arguments, listed, one, pairs, step

if TYPE_CHECKING:
    from hpcinstall.job.audit import Expectations

_FOR_THE_AUDIT = "--ignore --expect --header --switch --own --given --links --cuda"


@step(rest="dialects", archs=listed, for_cmake=Path, system=str)
def spell_archs(a: Arguments) -> None:
    from hpcinstall.hardware.dialects import Dialect, spell
    from hpcinstall.job.audit import preset_lines

    lines = []
    for channel, name, value in spell([Dialect(**json.loads(text)) for text in a.dialects], a.archs):
        print(f"the project is told {name}={value}", file=sys.stderr)
        if channel == "cmake":
            lines.append(preset_lines(name, value))
        elif channel == "meson":
            print("argument", f"{'--config-settings=setup-args=' * (a.system == 'pip')}-D{name}={value}")
        else:
            print("environment" if channel == "environment" else "argument", f"{name}={value}")
    a.for_cmake.write_text("".join(lines))
    # CMake configures again if a file that it has read is newer than its build rules.
    os.utime(a.for_cmake, (0, 0))


@step(path=Path, node=str, pid=int)
def lock(a: Arguments) -> None:
    from hpcinstall.job.lock import acquire

    acquire(a.path, a.node, a.pid)


@step("--skip", source=Path, copy=Path)
def copy_source(a: Arguments) -> None:
    from hpcinstall.job import work_dir

    work_dir.copy_source(a.source, a.copy, a.skip)


@step("--skip", source=Path, copy=Path, archs=str)
def copy_to_build_in(a: Arguments) -> None:
    from hpcinstall.job import work_dir

    print("is_fresh", work_dir.copy_to_build_in(a.source, a.copy, a.archs, a.skip))


@step(rest="changes", copy=Path)
def replace_text(a: Arguments) -> None:
    from hpcinstall.job import work_dir

    for file, old, new in map(json.loads, a.changes):
        work_dir.replace_text(a.copy, file, old, new)


@step("--skip", source=Path, build=Path, prefix=Path, toolchain=Path, toolchain_copy=Path)
def prepare(a: Arguments) -> None:
    from hpcinstall.job import work_dir

    work_dir.prepare_build(a.source, a.build, a.prefix, a.toolchain, a.toolchain_copy, a.skip)


@step(f"{FOR_PIP} --sees", folder=Path, wheels=Path)
def make_build_python(a: Arguments) -> None:
    from hpcinstall.job import build_python

    build_python.make_build_python(a.folder, a.wheels, build_python.Pip(a.python[0], a.pip), a.sees, os.environ)


@step(f"{FOR_PIP} --backend --backend-path --at-hand --requires", folder=Path, wheels=Path)
def finish_build_python(a: Arguments) -> None:
    from hpcinstall.job import build_python

    pip, backend = build_python.Pip(f"{a.folder}/bin/python", a.pip), build_python.Backend(a.backend[0], a.backend_path)
    build_python.finish_build_python(pip, a.wheels, backend, a.requires, a.at_hand, os.environ)


@step(_FOR_THE_AUDIT, builds=Path, attempt=int, status=int)
def audit(a: Arguments) -> Sequence[Finding] | None:
    """The toolchain file has noted the build directory, unless the project has one of its own."""
    from hpcinstall.files import read_text
    from hpcinstall.job.audit import audit
    from hpcinstall.job.cmake_trace import read_searches

    if not (build := read_text(a.builds).partition("\n")[0]):
        print("not checked: this configure did not read the plan's toolchain file, so it has no audit", file=sys.stderr)
        return None
    searches = list(read_searches(Path(f"{a.builds}.trace"), os.environ))
    findings = audit(Path(build), _expectations(a), a.attempt < 3, searches, has_failed=a.status != 0)
    if findings is None:
        print("configure_again")
    return findings


@step(_FOR_THE_AUDIT, builds=Path)
def audit_nested(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job.audit import audit_nested

    return audit_nested(a.builds, _expectations(a))


@step("--cmake --package --modules", stage=str, log=Path, offset=int)
def explain(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job.failure import explain_failure
    from hpcinstall.job.missing_packages import missing_packages

    def also_lacking() -> Sequence[str]:
        return missing_packages(a.cmake[0], a.package, a.modules, os.environ) if a.cmake else ()

    return explain_failure(a.stage, a.log, a.offset, also_lacking)


def _expectations(a: Arguments) -> Expectations:
    from hpcinstall.job.audit import Expectations

    return Expectations(
        pairs(a.expect),
        pairs(a.header),
        pairs(a.switch),
        one(a.links) or None,
        a.own,
        a.given,
        one(a.cuda) or None,
    )
