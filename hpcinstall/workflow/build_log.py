"""Read a job's log while it grows."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_STAGE_MARK = b"== hpcinstall: "
_NINJA_OR_MAKE = re.compile(rb"^\[ *(\d+)(?:/(\d+)|%)\]", re.MULTILINE)
_TAIL_BYTES = 64 * 1024


def build_progress(log: Path) -> tuple[int, int] | None:
    """(done, total) from the build tool's last [12/212] or [ 45%]."""
    try:
        with log.open("rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
            this_stage = file.read().rpartition(_STAGE_MARK)[2]
    except FileNotFoundError:
        return None
    counts = _NINJA_OR_MAKE.findall(this_stage)
    return (int(counts[-1][0]), int(counts[-1][1] or 100)) if counts else None


def log_chunks(log: Path, ticks: Iterable[object]) -> Iterator[bytes]:
    """At each tick, what the log has gained. It is opened anew each time, which is when NFS looks again."""
    position = 0
    for _ in ticks:
        if log.exists():
            with log.open("rb") as file:
                file.seek(position)
                yield from iter(lambda: file.read(_TAIL_BYTES), b"")
                position = file.tell()
