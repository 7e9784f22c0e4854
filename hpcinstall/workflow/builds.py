"""`status` with no plan: the user's builds, wherever their plan directories are."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hpcinstall.files import read_text, write_atomically
from hpcinstall.findings import Finding, FindingError
from hpcinstall.folders import digest, state_dir
from hpcinstall.planner.plan import FORMAT, Plan
from hpcinstall.render.directory import PlanDirectory
from hpcinstall.workflow.following import QueueWatch, statuses
from hpcinstall.workflow.status import Status, read_records

_RECENT = 20


@dataclass(frozen=True)
class Listed:
    plan: Plan
    status: Status
    touched: float


def note_build(plan: Plan, env: Mapping[str, str]) -> None:
    with suppress(OSError):  # a build does not depend on it
        _index(env).mkdir(parents=True, exist_ok=True)
        entry = {"format": FORMAT, "plan_dir": plan.plan_dir}
        write_atomically(_index(env) / f"{digest(plan.plan_dir)}.json", json.dumps(entry))


def list_builds(env: Mapping[str, str], wants_all: bool) -> tuple[list[Listed], list[Finding]]:
    """The oldest first: the most recent ones, and any that has no result yet."""
    plans, touched, findings = [], [], []
    for place, (time, directory) in enumerate(plan_directories(env)):
        is_unfinished = directory.submission.exists() or directory.progress.exists()
        is_unfinished &= not (directory.result.exists() or directory.ending.exists())
        if wants_all or place < _RECENT or is_unfinished:
            try:
                read_records(directory)
                plans.append((directory, directory.read()))
                touched.append(time)
            except FindingError as error:
                findings += [Finding(f.id, "warning", f.message, f.fix) for f in error.findings]
    queue = QueueWatch(env)
    if any(plan.job for _, plan in plans):
        queue.refresh()
    listed = zip((plan for _, plan in plans), statuses(plans, queue.jobs, env), touched)
    return [Listed(*each) for each in listed][::-1], [*findings, *queue.trouble]


def build_called(name: str, env: Mapping[str, str]) -> PlanDirectory | None:
    """The latest with that job id, project or plan directory's name."""
    for _, directory in plan_directories(env):
        with suppress(FindingError, OSError):
            records = read_records(directory)
            job_ids = [status.job_id for status in (records.result, records.started) if status]
            if name in (*job_ids, directory.path.name) or name == directory.read().name:
                return directory
    return None


def plan_directories(env: Mapping[str, str]) -> list[tuple[float, PlanDirectory]]:
    """Each with when it was last used, the latest first."""
    return sorted(_directories(env), key=lambda each: -each[0])


def _directories(env: Mapping[str, str]) -> Iterator[tuple[float, PlanDirectory]]:
    for entry in _index(env).glob("*.json"):
        with suppress(OSError, ValueError, KeyError, TypeError):  # the plan may have been deleted
            directory = PlanDirectory(Path(json.loads(read_text(entry))["plan_dir"]))
            os.stat(directory.plan_file)
            yield entry.stat().st_mtime, directory


def _index(env: Mapping[str, str]) -> Path:
    return Path(state_dir(env), "builds")
