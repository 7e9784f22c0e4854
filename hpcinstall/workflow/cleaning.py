"""`clean`: free the work directories and fetched sources that no job is using."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hpcinstall.fetch.snapshots import open_to_owner
from hpcinstall.files import read_text
from hpcinstall.findings import FindingError
from hpcinstall.folders import cache_dir
from hpcinstall.process import which
from hpcinstall.render.directory import PlanDirectory
from hpcinstall.slurm.commands import read_my_jobs, read_partitions

_OWN_KINDS = ("copies", "derived")
_KINDS = ("work", "sources", "sent", *_OWN_KINDS)
_WEEK_S = 7 * 24 * 3600
_FRESH_S = 600  # a job touches its lock every few seconds, and clocks differ


@dataclass(frozen=True)
class Cleaning:
    removed: list[str]
    in_use: list[str]
    freed_bytes: int


def clean(env: Mapping[str, str], is_dry_run: bool) -> Cleaning:
    cache = Path(cache_dir(env))
    folders = sorted(folder for kind in _KINDS for folder in cache.glob(f"{kind}/*") if folder.is_dir())
    # A copy of hpcinstall is touched when it starts, and may then follow a job for hours.
    folders = [each for each in folders if not (each.parent.name in _OWN_KINDS and _is_fresh(each, _WEEK_S))]
    busy = [folder for folder in folders if _is_fresh(folder if folder.name.startswith(".draft-") else folder / "lock")]
    needed = [*busy, *_needed_by_jobs(busy, env)]
    in_use = [folder for folder in folders if any(path.is_relative_to(folder) for path in needed)]
    removed = [folder for folder in folders if folder not in in_use and not folder.is_symlink()]
    freed = sum(map(_size, removed))
    for folder in () if is_dry_run else removed:
        open_to_owner(folder)
        shutil.rmtree(folder)
    return Cleaning(list(map(str, removed)), list(map(str, in_use)), freed)


def _needed_by_jobs(busy: list[Path], env: Mapping[str, str]) -> Iterator[Path]:
    """If Slurm does not answer, nothing is removed."""
    plans = [Path(name) for folder in busy if (name := read_text(folder / "plan-dir").rstrip("\n"))]
    plans += [Path(job.script).parent for job in read_my_jobs(env) if job.is_active] if _has_slurm(env) else []
    for path in plans:
        with suppress(FindingError, OSError):  # a job that is not ours
            plan = PlanDirectory(path).read()
            yield from map(Path, (plan.work_dir, plan.driver.source_dir, *plan.driver.downloads.values()))


def _has_slurm(env: Mapping[str, str]) -> bool:
    return bool(which("squeue", env)) and read_partitions(env, False, None) is not None


def _is_fresh(path: Path, seconds: int = _FRESH_S) -> bool:
    return path.exists() and time.time() - path.stat().st_mtime < seconds


def _size(folder: Path) -> int:
    return sum(os.lstat(f"{place}/{name}").st_blocks * 512 for place, _, names in os.walk(folder) for name in names)
