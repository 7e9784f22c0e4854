"""Remember a choice, so that the module tree is listed once. What is recalled is still tried."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from hpcinstall.files import read_text, write_atomically
from hpcinstall.planner.plan import Chosen

_FORMAT = 1
_LIFE_S = 24 * 3600  # a modulefile that is edited in place changes no folder's time
_SET_DEFAULTS = (".modulerc", ".modulerc.lua", ".version")


def recall(file: Path) -> tuple[Chosen, ...] | None:
    with suppress(ValueError, KeyError, TypeError):
        stored = json.loads(read_text(file))
        is_fresh = stored["format"] == _FORMAT and 0 <= time.time() - stored["time"] < _LIFE_S
        if is_fresh and stored["folders"] == {folder: _stamp(folder) for folder in stored["folders"]}:
            return tuple(Chosen(**each) for each in stored["chosen"])
    return None


def remember(file: Path, chosen: Sequence[Chosen], folders: Iterable[str]) -> None:
    """It holds until one of these folders changes."""
    stamps = {folder: _stamp(folder) for folder in folders}
    stored = {"format": _FORMAT, "time": time.time(), "folders": stamps, "chosen": list(map(asdict, chosen))}
    with suppress(OSError):  # a full disk has its own message later
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, json.dumps(stored))


def _stamp(folder: str) -> list[int]:
    paths = (folder, *(os.path.join(folder, name) for name in _SET_DEFAULTS))
    return [os.stat(path).st_mtime_ns for path in paths if os.path.exists(path)]
