"""The command line of steps.pyz, which job.sbatch calls.

Standard output is for the script, in lines of "KEY VALUE". Standard error is the job's log.
It uses argparse, since a node has no click. Each step imports what it needs, for pyelftools is slow.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Optional

from hpcinstall.findings import Finding, FindingError, finding_for_os_error, has_error, overruled, worst_first

if TYPE_CHECKING:
    from hpcinstall.job.audit import Expectations
    from hpcinstall.verify.model import Judged

Arguments = argparse.Namespace
Step = Callable[[Arguments], Optional[Sequence[Finding]]]

_PARSER = argparse.ArgumentParser(prog="steps.pyz")
_STEPS = _PARSER.add_subparsers(required=True)
_FOR_THE_AUDIT = "--ignore --expect --header --switch --own --given --links --cuda"
_FOR_PIP = "--python --pip"


def main() -> None:
    if sys.version_info < (3, 9):  # noqa: UP036 - the node's interpreter is not ours to choose
        sys.exit("hpcinstall needs Python 3.9 or newer")
    arguments = _PARSER.parse_args()
    try:
        findings = overruled(arguments.step(arguments) or (), getattr(arguments, "ignore", ()))
    except FindingError as error:
        findings = list(error.findings)
    except OSError as error:
        findings = [finding_for_os_error(error)]
    for finding in worst_first(findings):
        print(finding, file=sys.stderr)
        print("finding", json.dumps(asdict(finding)))
    if not has_error(findings):
        print("succeeded")


def _step(options: str = "", rest: str | None = None, **positional: Callable[[str], object]) -> Callable[[Step], Step]:
    """Makes a function the step of its name. Each option may be repeated; `rest` takes the remaining arguments."""

    def register(function: Step) -> Step:
        parser = _STEPS.add_parser(function.__name__.replace("_", "-"))
        parser.set_defaults(step=function)
        for name, kind in positional.items():
            parser.add_argument(name, type=kind)
        for option in options.split():
            parser.add_argument(option, action="append", default=[])
        if rest:
            parser.add_argument(rest, nargs="+")
        return function

    return register


def _listed(text: str) -> list[str]:
    return [item for item in text.split(",") if item]


def _pairs(texts: Sequence[str]) -> dict[str, str]:
    return dict(text.split("=", 1) for text in texts)


def _expectations(a: Arguments) -> Expectations:
    from hpcinstall.job.audit import Expectations

    return Expectations(
        _pairs(a.expect),
        _pairs(a.header),
        _pairs(a.switch),
        "".join(a.links) or None,
        a.own,
        a.given,
        "".join(a.cuda) or None,
    )


# ---- The node


@_step("--ignore", "paths", node=str, prefix=Path)
def check_node(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job import node

    return node.check_node(a.node, a.prefix, a.paths)


@_step("--ignore --toolkit --can-build --oldest-driver", node=str, archs=_listed)
def detect_gpu(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.hardware.fit import ToolkitReach
    from hpcinstall.job import node

    reach = ToolkitReach("".join(a.toolkit) or "?", tuple(_listed("".join(a.can_build))), "".join(a.oldest_driver))
    seen = node.choose_gpu_archs(a.node, a.archs, os.environ, reach)
    print(f"{a.node}: {seen.description or 'no GPU'}; building for {', '.join(seen.archs)}", file=sys.stderr)
    print("gpu", json.dumps(seen.description))
    print("gpu_archs", ",".join(seen.archs))
    return seen.findings


@_step(rest="dialects", archs=_listed, for_cmake=Path, system=str)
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


@_step(path=Path, node=str, pid=int)
def lock(a: Arguments) -> None:
    from hpcinstall.job.lock import acquire

    acquire(a.path, a.node, a.pid)


# ---- The work directory


@_step("--skip", source=Path, copy=Path)
def copy_source(a: Arguments) -> None:
    from hpcinstall.job import work_dir

    work_dir.copy_source(a.source, a.copy, a.skip)


@_step("--skip", source=Path, copy=Path, archs=str)
def copy_to_build_in(a: Arguments) -> None:
    from hpcinstall.job import work_dir

    print("is_fresh", work_dir.copy_to_build_in(a.source, a.copy, a.archs, a.skip))


@_step(rest="changes", copy=Path)
def replace_text(a: Arguments) -> None:
    from hpcinstall.job import work_dir

    for file, old, new in map(json.loads, a.changes):
        work_dir.replace_text(a.copy, file, old, new)


@_step("--skip", source=Path, build=Path, prefix=Path, toolchain=Path, toolchain_copy=Path)
def prepare(a: Arguments) -> None:
    from hpcinstall.job import work_dir

    work_dir.prepare_build(a.source, a.build, a.prefix, a.toolchain, a.toolchain_copy, a.skip)


@_step(f"{_FOR_PIP} --sees", folder=Path, wheels=Path)
def make_build_python(a: Arguments) -> None:
    from hpcinstall.job import build_python

    build_python.make_build_python(a.folder, a.wheels, build_python.Pip(a.python[0], a.pip), a.sees, os.environ)


@_step(f"{_FOR_PIP} --backend --backend-path --at-hand --requires", folder=Path, wheels=Path)
def finish_build_python(a: Arguments) -> None:
    from hpcinstall.job import build_python

    pip, backend = build_python.Pip(f"{a.folder}/bin/python", a.pip), build_python.Backend(a.backend[0], a.backend_path)
    build_python.finish_build_python(pip, a.wheels, backend, a.requires, a.at_hand, os.environ)


# ---- The build


@_step(_FOR_THE_AUDIT, builds=Path, attempt=int, status=int)
def audit(a: Arguments) -> Sequence[Finding] | None:
    """The toolchain file has noted the build directory, unless the project has one of its own."""
    from hpcinstall.files import read_text
    from hpcinstall.job.audit import audit
    from hpcinstall.job.cmake_trace import read_searches

    if not (build := read_text(a.builds).partition("\n")[0]):
        return None
    searches = list(read_searches(Path(f"{a.builds}.trace"), os.environ))
    findings = audit(Path(build), _expectations(a), a.attempt < 3, searches, has_failed=a.status != 0)
    if findings is None:
        print("configure_again")
    return findings


@_step(_FOR_THE_AUDIT, builds=Path)
def audit_nested(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job.audit import audit_nested

    return audit_nested(a.builds, _expectations(a))


@_step("--cmake --package --modules", stage=str, log=Path, offset=int)
def explain(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job.failure import explain_failure
    from hpcinstall.job.missing_packages import missing_packages

    def also_lacking() -> Sequence[str]:
        return missing_packages(a.cmake[0], a.package, a.modules, os.environ) if a.cmake else ()

    return explain_failure(a.stage, a.log, a.offset, also_lacking)


# ---- Staging and verifying


@_step(build=Path, staging=Path, prefix=Path)
def stage_nested(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job.nested import stage_nested_installs

    return stage_nested_installs(a.build, a.staging, a.prefix)


@_step(top=Path, staging=Path, prefix=Path)
def stage_what_was_made(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job import made_files

    return made_files.stage_what_was_made(a.top, a.staging, a.prefix)


@_step(staging=Path)
def forget_staging(a: Arguments) -> None:
    from hpcinstall.job import made_files

    made_files.forget_staging(a.staging)


@_step(folder=Path, staging=Path, prefix=Path)
def unpack_wheel(a: Arguments) -> None:
    from hpcinstall.job import wheel

    wheel.unpack_wheel(a.folder, a.staging, a.prefix)


@_step("--drop", staging=Path, prefix=Path)
def mend_rpaths(a: Arguments) -> None:
    from hpcinstall.job import rpaths

    rpaths.mend_rpaths(a.staging, a.prefix, a.drop)


@_step("--ignore --expect --require --look-for --needs", staging=Path, prefix=Path, archs=_listed, system=str)
def verify(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.verify.installed_files import verify_staged
    from hpcinstall.verify.model import ExpectedResult

    archs = a.archs or (None if "gpu" in a.needs else ())
    expected = ExpectedResult(
        archs, _pairs(a.expect), _pairs(a.require), _pairs(a.look_for), a.system, "code" in a.needs
    )
    return _verdict(a, *verify_staged(a.staging, a.prefix, expected))


@_step("--ignore", nvcc=str, archs=_listed, gpu=json.loads)
def try_kernel(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.hardware.archs import runs_on
    from hpcinstall.job.trials import launch_kernel

    first = re.search(r"sm_(\d+)", a.gpu or "")
    can_run = bool(first and any(runs_on(arch, first[1]) for arch in a.archs))
    return _verdict(a, launch_kernel(a.nvcc, a.archs, can_run, os.environ))


@_step(f"--ignore --expect {_FOR_PIP}", root=Path, needed=Path, folder=Path)
def try_import(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job.build_python import Pip
    from hpcinstall.job.trials import import_package, staged_python_path

    path = staged_python_path(a.root, a.needed, a.folder, Pip(a.python[0], a.pip), os.environ)
    return _verdict(a, import_package(a.python[0], a.root, _pairs(a.expect), {**os.environ, "PYTHONPATH": path}))


@_step("--ignore --command", root=Path)
def try_check(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job.trials import run_users_check

    return _verdict(a, run_users_check(a.command[0], a.root, os.environ))


def _verdict(a: Arguments, *verdict: Judged) -> list[Finding]:
    for judged in verdict:
        check = replace(judged, findings=overruled(judged.findings, a.ignore)).check()
        print(f"{check.outcome}: {check.name}: {check.detail}", file=sys.stderr)
        print("check", json.dumps(asdict(check)))
    return [finding for judged in verdict for finding in judged.findings]


# ---- Publishing


@_step("--ignore", staging=Path, prefix=Path, name=str, build=Path)
def publish(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job.nested import installed_by_nested_builds
    from hpcinstall.job.publish import publish

    return publish(
        a.staging, a.prefix, a.name, "foreign-file" in a.ignore, installed_by_nested_builds(a.build, a.prefix)
    )


@_step(_FOR_PIP, staging=Path, prefix=Path, name=str, folder=Path, needed=Path)
def install_wheel(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job import wheel
    from hpcinstall.job.build_python import Pip

    wheel.pack_wheel(a.staging, a.prefix, a.folder)
    findings = wheel.install_wheel(a.folder, a.needed, Pip(a.python[0], a.pip), os.environ)
    wheel.list_installed_files(a.folder, a.prefix, a.name)
    return findings


@_step(prefix=Path, name=str)
def clear_prefix(a: Arguments) -> None:
    from hpcinstall.job import command_prefix

    command_prefix.clear_prefix(a.prefix, a.name)


@_step(prefix=Path)
def restore_prefix(a: Arguments) -> None:
    from hpcinstall.job import command_prefix

    command_prefix.restore_prefix(a.prefix)


@_step(prefix=Path, name=str)
def keep_prefix(a: Arguments) -> None:
    from hpcinstall.job import command_prefix

    command_prefix.keep_prefix(a.prefix, a.name)


@_step(plan=Path, file=Path)
def record(a: Arguments) -> None:
    from hpcinstall.job.record import write_record

    progress = json.loads((a.plan / "progress.json").read_text(errors="replace"))
    facts = {key: progress[key] for key in ("job_id", "node", "gpu", "gpu_archs", "checks")}
    print("modulefile", json.dumps(write_record(a.plan, a.file, facts)))
