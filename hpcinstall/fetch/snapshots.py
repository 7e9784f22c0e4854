"""Fetched and patched trees. Each is named for what it was made from and never changes, so a queued job is safe."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Optional


@dataclass(frozen=True)
class Tree:
    root: str
    location: str  # as the user gave it, without any password
    revision: Optional[str] = None  # a commit, or an archive's SHA-256
    version: Optional[str] = None  # that its name or ref suggests
    patches: tuple[str, ...] = ()


def snapshot(store: Path, key: str, fill: Callable[[Path], Path]) -> str:
    """`fill` makes the tree somewhere in an empty folder, and returns its root. It is called only the first time."""
    home = store / hashlib.sha256(os.fsencode(key)).hexdigest()[:16]
    if not home.exists():
        with scratch(store) as draft:
            (draft / "made").mkdir()
            root = fill(draft / "made")
            (draft / "whole").mkdir()
            root.rename(draft / "whole" / root.name)
            try:
                (draft / "whole").rename(home)
            except OSError:
                if not home.exists():  # else another plan has just made the same
                    raise
    return str(next(home.iterdir()))


@contextmanager
def scratch(store: Path) -> Iterator[Path]:
    store.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=".draft-", dir=store))
    try:
        yield folder
    finally:
        open_to_owner(folder)
        shutil.rmtree(folder, ignore_errors=True)


def open_to_owner(root: Path) -> None:
    """An archive or a shared tree may have read-only folders, which could be neither patched nor removed."""
    root.chmod(root.stat().st_mode | 0o700)
    for folder, subfolders, _ in os.walk(root):
        for path in (Path(folder, name) for name in subfolders):
            if not path.is_symlink():
                path.chmod(path.stat().st_mode | 0o700)


def checksum(file: str | Path, algorithm: str = "sha256") -> str:
    digest = hashlib.new(algorithm)
    with open(file, "rb") as stream:
        while chunk := stream.read(1024 * 1024):
            digest.update(chunk)
    return digest.hexdigest()
