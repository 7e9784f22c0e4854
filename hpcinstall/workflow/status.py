"""The state of a plan's job, from the files that it writes and from the queue.

Slurm's own states and exit codes mislead, so only result.json can say "installed".
"""

from __future__ import annotations

import json
import os
import re
import shlex
import socket
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional, TypeVar

from hpcinstall.findings import Finding, has_error, refusal, worst_first
from hpcinstall.planner.plan import FORMAT, Plan
from hpcinstall.planner.retry import better_numbers
from hpcinstall.process import is_running
from hpcinstall.render.directory import PlanDirectory
from hpcinstall.slurm.model import QueuedJob
from hpcinstall.slurm.reasons import pending_findings
from hpcinstall.verify.model import Check

T = TypeVar("T")

_SLURM_ENDINGS = {
    "TIMEOUT": ("time-limit", "the job reached its time limit; what it has built is kept"),
    "DEADLINE": ("time-limit", "the job could not end before its deadline"),
    "OUT_OF_MEMORY": ("out-of-memory", "the job ran out of memory"),
    "NODE_FAIL": ("node-failure", "the job's node failed"),
    "BOOT_FAIL": ("node-failure", "the job's node did not start"),
    "PREEMPTED": ("preempted", "the job had to make way for another; what it has built is kept"),
}
# What slurmstepd writes to a log, for when neither the queue nor an accounting knows the job.
_LOGGED_ENDINGS = {
    "OUT_OF_MEMORY": r"oom.kill event|Exceeded job memory limit",
    "TIMEOUT": r"JOB {id} ON .* TIME LIMIT",
    "NODE_FAIL": r"JOB {id} ON .* NODE FAILURE",
    "PREEMPTED": r"JOB {id} ON .* PREEMPTION",
    "CANCELLED": r"JOB {id} ON \S+ CANCELLED AT \S+ (\*|DUE to SIGNAL)",
}
_TAIL_BYTES = 64 * 1024


@dataclass(frozen=True)
class Status:
    """The shape of result.json, progress.json and submission.json."""

    format: int = FORMAT
    state: str = "planned"
    stage: Optional[str] = None
    part: str = "build"  # or "check", for the second job of a plan with a build partition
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
        return self.state in ("failed", "cancelled") or self.is_stuck

    @property
    def is_stuck(self) -> bool:
        """Waiting will not help: it is pending for a reason that will never clear, or nothing is heard of it."""
        return self.is_active and has_error(self.findings)


@dataclass(frozen=True)
class Records:
    """What a plan directory says."""

    result: Optional[Status]
    started: Optional[Status]  # the job's progress, else its submission
    ending: Optional[QueuedJob] = None


def read_records(directory: PlanDirectory) -> Records:
    os.listdir(directory.path)  # makes NFS notice a file that a node wrote just now
    # In this order, since the job writes its result before it removes its progress.
    started = _read(directory.progress, Status) or _read(directory.submission, Status)
    return Records(_read(directory.result, Status), started, _read(directory.ending, QueuedJob))


def judge(directory: PlanDirectory, plan: Plan, records: Records, queue: Sequence[QueuedJob] | None) -> Status:
    """`queue` is None where Slurm could not be asked. It must have been read before the records."""
    result, started = records.result, records.started
    last, planned = result or started, Status.planned(plan)
    job = latest_job(directory, plan, records, queue or ())
    if job and not (last and last.job_id == job.id):  # a new job, which has written nothing yet
        result, started = None, replace(planned, job_id=job.id)
    if job and job.is_pending:  # also after a requeue, whatever its first run wrote
        reason = None if job.reason == "None" else job.reason
        findings = tuple(pending_findings(job, f"hpcinstall cancel {shlex.quote(str(directory.path))}"))
        return replace(planned, state="pending", job_id=job.id, reason=reason, findings=findings)
    if result:
        return replace(result, findings=worst_first(result.findings))
    if started is None:
        return planned
    if job and job.is_active:
        return replace(started, state="running", node=job.node or started.node)
    if started.job_id is None:
        return started if _lives_in_place(directory, started) else _ended_without_result(directory, plan, started, None)
    if queue is None and not job:
        return started
    return _ended_without_result(directory, plan, started, job.state if job else None)


def jobs_of(directory: PlanDirectory, plan: Plan, last: Status | None, queue: Sequence[QueuedJob]) -> list[QueuedJob]:
    """Found by name or script, not by id alone: plain sbatch tells us none, and a controller can reissue one."""
    script = os.path.realpath(directory.script)
    last_id = last.job_id if last else None

    def is_ours(job: QueuedJob) -> bool:
        if plan.job and job.name == plan.job.job_name:
            # The verdict is the last written one, not that of a duplicate which was cancelled in the queue.
            return job.is_active or last is None or job.id == last_id
        was_renamed = (job.is_active or job.id == last_id) and job.script.endswith(directory.script.name)
        return was_renamed and os.path.realpath(job.script) == script

    return list(filter(is_ours, queue))


def latest_job(directory: PlanDirectory, plan: Plan, records: Records, queue: Sequence[QueuedJob]) -> QueuedJob | None:
    last = records.result or records.started
    jobs = jobs_of(directory, plan, last, queue) or jobs_of(directory, plan, last, [*filter(None, [records.ending])])
    return max(jobs, key=lambda job: (job.is_active, int(job.id)), default=None)


def _lives_in_place(directory: PlanDirectory, started: Status) -> bool:
    """From another machine, a build that runs in place cannot be seen to have died."""
    return started.node != socket.gethostname() or is_running(started.pid or 0, directory.script.name)


def _ended_without_result(directory: PlanDirectory, plan: Plan, started: Status, state: str | None) -> Status:
    if state not in (*_SLURM_ENDINGS, "CANCELLED"):
        state = _logged_ending(directory, started) or state
    if state == "CANCELLED":
        return replace(started, state="cancelled", findings=())
    path = shlex.quote(str(directory.path))
    if state in _SLURM_ENDINGS:
        finding_id, message = _SLURM_ENDINGS[state]
        fix = better_numbers(plan, started.part == "check").get(finding_id, f"hpcinstall submit {path}")
    elif directory.log.exists():
        finding_id = "job-lost"
        message = "the job ended without writing a result" + (f"\nSlurm says {state}" if state else "")
        fix = f"it was killed, or its disk is full; see: hpcinstall logs {path}"
    elif state:
        finding_id, message = "job-lost", f"the job wrote no log\nSlurm says {state}"
        fix = "plan again with an --out that the nodes can write to"
    else:
        finding_id, fix = "job-lost", f"hpcinstall submit {path}"
        message = "Slurm no longer knows the job, and it wrote no log\nit was cancelled, or a restart of Slurm lost it"
    return replace(started, state="failed", findings=(Finding(finding_id, "error", message, fix),))


def _logged_ending(directory: PlanDirectory, started: Status) -> str | None:
    if not (started.job_id and directory.log.exists()):
        return None
    with directory.log.open("rb") as log:
        log.seek(max(directory.log.stat().st_size - _TAIL_BYTES, started.log_start or 0))
        tail = log.read().decode(errors="replace")
    logged = (state for state, words in _LOGGED_ENDINGS.items() if re.search(words.format(id=started.job_id), tail))
    return next(logged, None)


def _read(file: Path, kind: type[T]) -> T | None:
    import cattrs

    try:
        return cattrs.structure(json.loads(file.read_text(encoding="utf-8", errors="replace")), kind)
    except FileNotFoundError:
        return None
    except (ValueError, cattrs.BaseValidationError):
        raise refusal("bad-plan", f"{file} is damaged", "delete that file, and submit the plan again") from None
