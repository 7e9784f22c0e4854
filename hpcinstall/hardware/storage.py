"""How much can still be written to a directory: what its file system has free, and what the user's quota leaves."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from hpcinstall.files import nearest_existing, read_text
from hpcinstall.process import run

_GPFS_PROGRAMS = "/usr/lpp/mmfs/bin"
_PATIENCE_S = 5  # a quota server that does not answer must not hold up a plan
# The columns of `quota` and `lfs quota`: used, soft limit, hard limit and grace; in KiB, and then in files.
_ROW = re.compile(r"\s(\d+)\*?\s+(\d+)\s+(\d+)\s+(\S+)\s+(\d+)\*?\s+(\d+)\s+(\d+)\s+(\S+)")


@dataclass(frozen=True)
class Room:
    """What one limit leaves. None: it does not limit that."""

    limit: str  # in words
    kibibytes: int | None
    files: int | None


def room_at(directory: str, env: Mapping[str, str], mounts: str = "/proc/self/mounts") -> list[Room]:
    place = os.path.realpath(nearest_existing(directory))
    usage = os.statvfs(place)
    # A file system that counts no blocks or no files reports none in all.
    free = usage.f_bavail * usage.f_frsize // 1024 if usage.f_blocks else None
    return [Room("the file system", free, usage.f_favail if usage.f_files else None), *_quotas(place, env, mounts)]


def _quotas(place: str, env: Mapping[str, str], mounts: str) -> Iterator[Room]:
    rows = (line.split()[:3] for line in read_text(mounts).splitlines())
    holding = [row for row in rows if f"{place}/".startswith(row[1].replace(r"\040", " ").rstrip("/") + "/")]
    device, point, kind = max(reversed(holding), key=lambda row: len(row[1]), default=("", "/", ""))
    env = {**env, "LC_ALL": "C", "PATH": f"{env.get('PATH', '')}:{_GPFS_PROGRAMS}"}
    if kind == "gpfs":
        command = ["mmlsquota", "-Y", "-u", str(os.getuid()), os.path.basename(device)]
        yield from _gpfs_quota(run(command, env, _PATIENCE_S).stdout)
        return
    command = ["quota", "--no-wrap", "--raw-grace", "--verbose", "--user", f"--filesystem={point}"]
    if kind == "lustre":
        command = ["lfs", "quota", "-q", "-u", str(os.getuid()), place]
    if row := _ROW.search(run(command, env, _PATIENCE_S).stdout):
        yield Room("your quota", _left(*row.groups()[:3]), _left(*row.groups()[4:7]))


def _gpfs_quota(listing: str) -> Iterator[Room]:
    header, *lines = [line.split(":") for line in listing.splitlines() if line.startswith("mmlsquota:")] or [[]]
    rows = [dict(zip(header, line)) for line in lines]
    # There is a row for each fileset, and which of them holds a directory is not known here.
    if len(rows) == 1:
        kinds = ([rows[0].get(kind + key, "") for key in ("Usage", "Quota", "Limit")] for kind in ("block", "files"))
        yield Room("your quota", *(_left(*values) if all(map(str.isdigit, values)) else None for values in kinds))


def _left(used: str, soft: str, hard: str) -> int | None:
    """A soft limit may be passed for days, so it counts only where there is no other."""
    limit = int(hard) or int(soft)
    return max(0, limit - int(used)) if limit else None
