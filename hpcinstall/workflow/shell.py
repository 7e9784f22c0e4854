"""`shell`: a shell where a plan's job stood, on such a node as it had."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping
from dataclasses import replace

from hpcinstall.files import write_atomically
from hpcinstall.findings import refusal
from hpcinstall.planner.plan import Plan
from hpcinstall.process import run_attached
from hpcinstall.render.directory import PlanDirectory
from hpcinstall.render.text import templates
from hpcinstall.slurm.commands import interactive
from hpcinstall.slurm.model import JobRequest, parse_minutes
from hpcinstall.workflow.jobs import refuse_if_active
from hpcinstall.workflow.status import read_records

_MINUTES = 60  # a forgotten shell holds a GPU


def shell_request(directory: PlanDirectory, plan: Plan, size: JobRequest, env: Mapping[str, str]) -> JobRequest | None:
    """None for a build in place."""
    refuse_if_active(directory, plan, env)
    if not directory.environment.exists():
        fix = f"hpcinstall submit {shlex.quote(str(directory.path))}"
        raise refusal("bad-plan", "no job of this plan has run, so there is no environment to enter", fix)
    records = read_records(directory)
    last = records.result or records.started
    job = plan.check_job if last and last.part == "check" else plan.job
    if not job:
        return None
    time = job.time if 0 < (parse_minutes(job.time or "") or 0) < _MINUTES else str(_MINUTES)
    return replace(job, job_name="hpcinstall-shell", time=time).under(size)


def open_shell(directory: PlanDirectory, plan: Plan, job: JobRequest | None, env: Mapping[str, str]) -> int:
    """Returns its exit status."""
    start_up = directory.path / "shell.rc"
    write_atomically(start_up, templates().get_template("shell.rc.j2").render(plan=plan))
    bash = ["/bin/bash", "--rcfile", str(start_up), "-i"]
    if job:
        return interactive(job, bash, env, has_terminal=os.isatty(0))
    return run_attached(bash, {name: env[name] for name in ("TERM", "CUDA_VISIBLE_DEVICES") if name in env})
