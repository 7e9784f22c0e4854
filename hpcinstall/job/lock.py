"""A lock that needs only mkdir, since flock does not work on every Lustre.

Its holder touches it every few seconds. Clocks differ between nodes, so the time itself is never judged:
a lock is stale when its time has not changed for a while.
"""

from __future__ import annotations

import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from hpcinstall.files import read_text

_PATIENCE_S = 75  # NFS may show an old time for up to 60 s


def acquire(lock: Path, node: str, pid: int, patience: float = _PATIENCE_S) -> None:
    """Returns once the lock is held for that process."""
    last_touch, since = None, time.monotonic()
    while True:
        try:
            lock.mkdir()
            (lock / "holder").write_text(f"{node} {pid}")
            return
        except FileExistsError:
            pass
        with suppress(FileNotFoundError):  # it was given up just now
            touch = lock.stat().st_mtime_ns
            if last_touch is None:
                print(f"waiting for another job to leave {lock.parent}", file=sys.stderr, flush=True)
            if touch != last_touch:
                last_touch, since = touch, time.monotonic()
            if time.monotonic() - since > patience or _died_here(lock, node):
                shutil.rmtree(lock.rename(f"{lock}.stale.{node}.{pid}"))
            else:
                time.sleep(min(0.5, patience))


def _died_here(lock: Path, node: str) -> bool:
    holder_node, _, pid = read_text(lock / "holder").rpartition(" ")
    return holder_node == node and not os.path.exists(f"/proc/{pid}")
