"""Staging, verifying and publishing."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from hpcinstall.findings import Finding, overruled
from hpcinstall.job.steps import FOR_PIP, Arguments, listed, pairs, step

if TYPE_CHECKING:
    from hpcinstall.verify.model import Judged


@step(build=Path, staging=Path, prefix=Path)
def stage_nested(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job.nested import stage_nested_installs

    return stage_nested_installs(a.build, a.staging, a.prefix)


@step(top=Path, staging=Path, prefix=Path)
def stage_what_was_made(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job import made_files

    return made_files.stage_what_was_made(a.top, a.staging, a.prefix)


@step(staging=Path)
def forget_staging(a: Arguments) -> None:
    from hpcinstall.job import made_files

    made_files.forget_staging(a.staging)


@step(folder=Path, staging=Path, prefix=Path)
def unpack_wheel(a: Arguments) -> None:
    from hpcinstall.job import wheel

    wheel.unpack_wheel(a.folder, a.staging, a.prefix)


@step("--drop", staging=Path, prefix=Path)
def mend_rpaths(a: Arguments) -> None:
    from hpcinstall.job import rpaths

    rpaths.mend_rpaths(a.staging, a.prefix, a.drop)


@step("--ignore --expect --require --look-for --needs", staging=Path, prefix=Path, archs=listed, system=str)
def verify(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.verify.installed_files import verify_staged
    from hpcinstall.verify.model import ExpectedResult

    archs = a.archs or (None if "gpu" in a.needs else ())
    expected = ExpectedResult(archs, pairs(a.expect), pairs(a.require), pairs(a.look_for), a.system, "code" in a.needs)
    return _verdict(a, *verify_staged(a.staging, a.prefix, expected))


@step("--ignore", nvcc=str, archs=listed, gpu=json.loads)
def try_kernel(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.hardware.archs import runs_on
    from hpcinstall.job.trials import launch_kernel

    first = re.search(r"sm_(\d+)", a.gpu or "")
    can_run = bool(first and any(runs_on(arch, first[1]) for arch in a.archs))
    return _verdict(a, launch_kernel(a.nvcc, a.archs, can_run, os.environ))


@step(f"--ignore --expect {FOR_PIP}", root=Path, needed=Path, folder=Path)
def try_import(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job.build_python import Pip
    from hpcinstall.job.trials import import_package, staged_python_path

    path = staged_python_path(a.root, a.needed, a.folder, Pip(a.python[0], a.pip), os.environ)
    return _verdict(a, import_package(a.python[0], a.root, pairs(a.expect), {**os.environ, "PYTHONPATH": path}))


@step("--ignore --command", root=Path)
def try_check(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job.trials import run_users_check

    return _verdict(a, run_users_check(a.command[0], a.root, os.environ))


def _verdict(a: Arguments, *verdict: Judged) -> list[Finding]:
    for judged in verdict:
        check = replace(judged, findings=overruled(judged.findings, a.ignore)).check()
        print(f"{check.outcome}: {check.name}: {check.detail}", file=sys.stderr)
        print("check", json.dumps(asdict(check)))
    return [finding for judged in verdict for finding in judged.findings]


@step("--ignore", staging=Path, prefix=Path, name=str, build=Path)
def publish(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job.nested import installed_by_nested_builds
    from hpcinstall.job.publish import publish

    return publish(
        a.staging, a.prefix, a.name, "foreign-file" in a.ignore, installed_by_nested_builds(a.build, a.prefix)
    )


@step(FOR_PIP, staging=Path, prefix=Path, name=str, folder=Path, needed=Path)
def install_wheel(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job import wheel
    from hpcinstall.job.build_python import Pip

    wheel.pack_wheel(a.staging, a.prefix, a.folder)
    findings = wheel.install_wheel(a.folder, a.needed, Pip(a.python[0], a.pip), os.environ)
    wheel.list_installed_files(a.folder, a.prefix, a.name)
    return findings


@step(prefix=Path, name=str)
def clear_prefix(a: Arguments) -> None:
    from hpcinstall.job import command_prefix

    command_prefix.clear_prefix(a.prefix, a.name)


@step(prefix=Path)
def restore_prefix(a: Arguments) -> None:
    from hpcinstall.job import command_prefix

    command_prefix.restore_prefix(a.prefix)


@step(prefix=Path, name=str)
def keep_prefix(a: Arguments) -> None:
    from hpcinstall.job import command_prefix

    command_prefix.keep_prefix(a.prefix, a.name)


@step(plan=Path, file=Path)
def record(a: Arguments) -> None:
    from hpcinstall.job.record import write_record

    progress = json.loads((a.plan / "progress.json").read_text(errors="replace"))
    facts = {key: progress[key] for key in ("job_id", "node", "gpu", "gpu_archs", "checks")}
    print("modulefile", json.dumps(write_record(a.plan, a.file, facts)))
