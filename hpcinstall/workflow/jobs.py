"""Start a plan's job, and cancel it."""

from __future__ import annotations

import json
import os
import shlex
import signal
import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from hpcinstall.files import write_atomically
from hpcinstall.findings import FindingError, overruled, refusal
from hpcinstall.planner.checks.limits import check_limits
from hpcinstall.planner.plan import Plan
from hpcinstall.planner.resources import as_the_site_has_it, named_partitions
from hpcinstall.process import start_detached
from hpcinstall.render.directory import PlanDirectory
from hpcinstall.site.load import load_site
from hpcinstall.slurm.commands import cancel, read_my_jobs, read_partitions, refuse_if_down, submit
from hpcinstall.slurm.model import JobRequest
from hpcinstall.workflow.builds import build_called, note_build
from hpcinstall.workflow.following import current_status, statuses
from hpcinstall.workflow.status import Status, jobs_of

_CANCEL_PATIENCE_S = 40  # Slurm kills what is left after 30, unless the site has changed that


def open_plan(typed: str, env: Mapping[str, str]) -> tuple[PlanDirectory, Plan]:
    """It is a plan directory or a file in one; or else what `status` calls a build."""
    place = Path(os.path.abspath(typed))
    directory = PlanDirectory(place.parent if place.is_file() else place)
    if "/" not in typed and not directory.plan_file.exists():
        directory = build_called(typed, env) or directory
    return directory, directory.read()


def start(directory: PlanDirectory, plan: Plan, env: Mapping[str, str]) -> Status:
    if os.path.realpath(plan.plan_dir) != os.path.realpath(directory.path):
        message = f"this plan was written for {plan.plan_dir}, and its job would write there"
        raise refusal("bad-plan", message, "move it back, or plan again")
    if gone := [path for path in (plan.driver.source_dir, *plan.driver.downloads.values()) if not os.path.isdir(path)]:
        raise refusal("bad-plan", f"{gone[0]} is gone, and this plan builds from it", "plan again")
    if plan.pip:
        from hpcinstall.workflow.wheels import complete_wheels

        complete_wheels(directory, plan, env)
    status = Status.planned(plan)
    with directory.last_run_set_aside():
        if plan.job:
            status = replace(status, state="pending", job_id=submit(directory.script, plan.job, env))
        else:
            pid = start_detached(["/bin/bash", "-p", str(directory.script)], env, directory.log)
            status = replace(status, state="running", node=socket.gethostname(), pid=pid)
    write_atomically(directory.submission, json.dumps(asdict(status)))
    note_build(plan, env)
    return status


def resized(directory: PlanDirectory, plan: Plan, size: JobRequest, env: Mapping[str, str]) -> Plan:
    """The plan with another time, CPU count or memory, written back so that plain sbatch gets them too."""
    if size == JobRequest():
        return plan
    options = replace(plan.options, job=plan.options.job.under(size))
    plan = replace(plan, options=options, local_cpus=None if plan.job else size.cpus_per_task or plan.local_cpus)
    if plan.job:
        job = plan.job.under(size)
        partitions = read_partitions(env, True, job.qos) or ()
        with suppress(FindingError):  # a plan is whole by itself, also when its config has gone since
            site = load_site(options.site, env)
            partitions = tuple(as_the_site_has_it(partition, site) for partition in partitions)
        places = named_partitions(job.partition, partitions) or partitions  # some sites leave the choice to Slurm
        findings = check_limits(job, places, ()) if places else ()
        if errors := [finding for finding in overruled(findings, options.ignore) if finding.severity == "error"]:
            raise FindingError(*errors)
        plan = replace(plan, job=job)
    directory.write(plan, directory.wheels)
    return plan


def refuse_if_active(directory: PlanDirectory, plan: Plan, env: Mapping[str, str]) -> None:
    status = current_status(directory, plan, env)
    if status.is_active:
        path = shlex.quote(str(directory.path))
        raise refusal(
            "job-active",
            f"the job of {directory.path} is still {status.state}",
            f"wait with `hpcinstall status {path} --wait`, or end it with `hpcinstall cancel {path}`",
        )


def cancel_job(directory: PlanDirectory, plan: Plan, env: Mapping[str, str]) -> tuple[bool, Status]:
    """Whether there was one to cancel, and its status once it has ended or some time has passed."""
    began = time.monotonic()
    cancelled: set[str] = set()
    while True:
        if plan.job:
            refuse_if_down(env)
        queue = read_my_jobs(env) if plan.job else None
        [status] = statuses([(directory, plan)], queue, env)
        if not status.is_active or time.monotonic() - began > _CANCEL_PATIENCE_S:
            return bool(cancelled), status
        # Asked again each time, since a build job may have submitted its check job meanwhile.
        ids = {job.id for job in jobs_of(directory, plan, status, queue or ()) if job.is_active} - cancelled
        if ids:
            cancel(ids, env)
        elif not (status.job_id or cancelled):
            _end_process(status)
        cancelled |= ids or {str(status.pid)}
        time.sleep(max(0.3, (time.monotonic() - began) / 2))


def _end_process(status: Status) -> None:
    if status.node != socket.gethostname() or not status.pid:
        raise refusal("job-active", f"this build runs in place, on {status.node}", "cancel it from that machine")
    with suppress(ProcessLookupError):
        os.kill(status.pid, signal.SIGTERM)
