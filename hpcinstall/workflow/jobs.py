"""Start a plan's job, ask after it, and follow it to its end."""

from __future__ import annotations

import json
import os
import shlex
import socket
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from hpcinstall.files import write_atomically
from hpcinstall.findings import Finding, FindingError, refusal
from hpcinstall.planner.plan import Plan
from hpcinstall.process import start_detached
from hpcinstall.render.directory import PlanDirectory
from hpcinstall.slurm.commands import read_my_jobs, submit
from hpcinstall.slurm.model import QueuedJob
from hpcinstall.workflow.status import Status, judge, read_records

# Files are cheap to look at. The controller is not: admins ban tools that hammer it.
_FILE_POLL_S, _SLOWEST_FILE_POLL_S = 0.2, 2.0
_QUEUE_POLL_S, _SLOWEST_QUEUE_POLL_S = 2.0, 30.0
# How long a result may take to show on a shared file system after its job has left the queue.
_RESULT_GRACE_S = 10.0


def open_plan(path: str) -> tuple[PlanDirectory, Plan]:
    """`path` is a plan directory or a file in one."""
    place = Path(os.path.abspath(path))
    directory = PlanDirectory(place.parent if place.is_file() else place)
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
    return status


def refuse_if_active(directory: PlanDirectory, plan: Plan, env: Mapping[str, str]) -> None:
    status = current_status(directory, plan, env)
    if status.is_active:
        raise refusal(
            "job-active",
            f"the job of {directory.path} is still {status.state}",
            f"wait with `hpcinstall status {shlex.quote(str(directory.path))} --wait`, "
            f"or cancel it with `{cancel_command(status)}`",
        )


def cancel_command(status: Status) -> str:
    return f"scancel {status.job_id}" if status.job_id else f"kill {status.pid}"


def current_status(directory: PlanDirectory, plan: Plan, env: Mapping[str, str]) -> Status:
    return next(follow(directory, plan, env, grace=0))


def follow(
    directory: PlanDirectory, plan: Plan, env: Mapping[str, str], grace: float = _RESULT_GRACE_S
) -> Iterator[Status]:
    """The status, again and again while the job is active. The last one is the verdict."""
    began = time.monotonic()
    next_query, interval = began, _QUEUE_POLL_S
    queue: list[QueuedJob] | None = None
    trouble: tuple[Finding, ...] = ()
    asked_in = None
    lost_since = None
    while True:
        records = read_records(directory)
        phase = (records.started and (records.started.job_id, records.started.state), records.result is None)
        if time.monotonic() >= next_query or phase != asked_in:
            queue, trouble = _ask_slurm(plan, env)
            asked_in, next_query = phase, time.monotonic() + interval
            interval = min(interval * 1.5, _SLOWEST_QUEUE_POLL_S)
            records = read_records(directory)
        status = judge(directory, plan, records, queue)

        if any(finding.id == "job-lost" for finding in status.findings):
            lost_since = lost_since or time.monotonic()
            if time.monotonic() - lost_since < grace:
                status = replace(status, state="running", findings=())
        yield status if records.result and not status.is_active else replace(status, findings=status.findings + trouble)
        if not status.is_active:
            return
        time.sleep(min(_FILE_POLL_S + (time.monotonic() - began) / 100, _SLOWEST_FILE_POLL_S))


def _ask_slurm(plan: Plan, env: Mapping[str, str]) -> tuple[list[QueuedJob] | None, tuple[Finding, ...]]:
    """A controller that is down harms no job, so it is only a warning."""
    try:
        return (read_my_jobs(env) if plan.job else None), ()
    except FindingError as error:
        return None, tuple(replace(finding, severity="warning") for finding in error.findings)
