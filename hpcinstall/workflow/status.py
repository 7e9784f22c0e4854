"""The state of a plan's job, from the files that it writes and from the queue.

Slurm's own states and exit codes mislead, so only result.json can say "installed".
"""

from __future__ import annotations

import json
import os
import shlex
import socket
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

import cattrs

from hpcinstall.findings import Finding, refusal, worst_first
from hpcinstall.planner.plan import FORMAT, Plan
from hpcinstall.process import is_running
from hpcinstall.render.directory import PlanDirectory
from hpcinstall.slurm.model import QueuedJob
from hpcinstall.verify.model import Check

_SLURM_ENDINGS = {
    "TIMEOUT": ("time-limit", "the job reached its time limit", "plan again with a longer -t"),
    "OUT_OF_MEMORY": ("out-of-memory", "the job ran out of memory", "plan again with a larger --mem or a smaller -c"),
    "NODE_FAIL": ("node-failure", "the job's node failed", "submit the plan again"),
}


@dataclass(frozen=True)
class Status:
    """The shape of result.json, progress.json and submission.json."""

    format: int = FORMAT
    state: str = "planned"
    stage: Optional[str] = None
    job_id: Optional[str] = None
    node: Optional[str] = None
    pid: Optional[int] = None
    log_start: Optional[int] = None  # where this run begins in build.log, which plain sbatch appends to
    gpu: Optional[str] = None
    gpu_archs: tuple[str, ...] = ()
    prefix: Optional[str] = None
    modulefile: Optional[str] = None
    reason: Optional[str] = None  # why Slurm keeps it pending
    checks: tuple[Check, ...] = ()
    findings: tuple[Finding, ...] = ()

    @classmethod
    def planned(cls, plan: Plan) -> Status:
        """What is known before a job has written anything."""
        return cls(prefix=plan.prefix, gpu_archs=plan.gpu_archs)

    @property
    def is_active(self) -> bool:
        return self.state in ("pending", "running")

    @property
    def went_wrong(self) -> bool:
        return self.state in ("failed", "cancelled")


@dataclass(frozen=True)
class Records:
    """What a plan directory says."""

    result: Optional[Status]
    started: Optional[Status]  # the job's progress, else its submission


def read_records(directory: PlanDirectory) -> Records:
    os.listdir(directory.path)  # makes NFS notice a file that a node wrote just now
    # In this order, since the job writes its result before it removes its progress.
    started = _read(directory.progress) or _read(directory.submission)
    return Records(_read(directory.result), started)


def judge(directory: PlanDirectory, plan: Plan, records: Records, queue: Sequence[QueuedJob] | None) -> Status:
    """`queue` is None where Slurm could not be asked. It must have been read before the records."""
    result, started = records.result, records.started
    last, planned = result or started, Status.planned(plan)
    job = _latest_job(directory, plan, queue or (), last)
    if job and not (last and last.job_id == job.id):  # a new job, which has written nothing yet
        result, started = None, replace(planned, job_id=job.id)
    if job and job.state == "PENDING":  # also after a requeue, whatever its first run wrote
        reason = None if job.reason == "None" else job.reason
        return replace(planned, state="pending", job_id=job.id, reason=reason)
    if result:
        return replace(result, findings=worst_first(result.findings))
    if started is None:
        return planned
    if job and job.is_active:
        return replace(started, state="running", node=started.node or job.node or None)
    if started.job_id is None:
        # From another machine, a build that runs in place cannot be seen to have died.
        alive = started.node != socket.gethostname() or is_running(started.pid or 0, directory.script.name)
        return started if alive else _ended_without_result(directory, started, None)
    return started if queue is None else _ended_without_result(directory, started, job)


def _latest_job(
    directory: PlanDirectory, plan: Plan, queue: Sequence[QueuedJob], last: Status | None
) -> QueuedJob | None:
    """Found by name or script, not by id alone: plain sbatch tells us none, and a controller can reissue one."""
    script = os.path.realpath(directory.script)
    last_id = last.job_id if last else None

    def is_ours(job: QueuedJob) -> bool:
        if plan.job and job.name == plan.job.job_name:
            # The verdict is the last written one, not that of a duplicate which was cancelled in the queue.
            return job.is_active or last is None or job.id == last_id
        was_renamed = (job.is_active or job.id == last_id) and job.script.endswith(directory.script.name)
        return was_renamed and os.path.realpath(job.script) == script

    return max(filter(is_ours, queue), key=lambda job: (job.is_active, int(job.id)), default=None)


def _ended_without_result(directory: PlanDirectory, started: Status, job: QueuedJob | None) -> Status:
    if job and job.state == "CANCELLED":
        return replace(started, state="cancelled")
    if job and job.state in _SLURM_ENDINGS:
        finding_id, message, fix = _SLURM_ENDINGS[job.state]
    else:
        finding_id = "job-lost"
        message = "the job ended without writing a result" + (f"\nSlurm says {job.state}" if job else "")
        fix = f"it was killed, or its disk is full; see: hpcinstall logs {shlex.quote(str(directory.path))}"
        if not directory.log.exists():
            fix = "it wrote no log: unless it was cancelled, plan again with an --out that the nodes can write to"
    return replace(started, state="failed", findings=(Finding(finding_id, "error", message, fix),))


def _read(file: Path) -> Status | None:
    try:
        return cattrs.structure(json.loads(file.read_text(encoding="utf-8", errors="replace")), Status)
    except FileNotFoundError:
        return None
    except (ValueError, cattrs.BaseValidationError):
        raise refusal("bad-plan", f"{file} is damaged", "delete that file, and submit the plan again") from None
