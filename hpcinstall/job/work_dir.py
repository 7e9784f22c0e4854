"""Bring a lasting work directory up to date, and keep what was built in it."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR

from hpcinstall.files import read_text, write_atomically


def prepare_build(source: Path, build: Path, toolchain: Path, toolchain_copy: Path) -> None:
    """Drop CMake's cache unless it is known to be sound. Object files stay."""
    configured = build / ".configured"  # the script touches it after a configure that worked
    # CMake remembers the toolchain file's path, so it gets one that outlives the plan directory.
    if not toolchain_copy.exists() or toolchain_copy.read_bytes() != toolchain.read_bytes():
        write_atomically(toolchain_copy, toolchain.read_bytes())
    if configured.exists():
        # The change time, because an edit can arrive with an old modification time, from tar or rsync.
        inputs = (toolchain_copy, *(file for file in _files(source, ()) if _is_cmake_code(file.name)))
        is_sound = max(file.lstat().st_ctime_ns for file in inputs) <= configured.stat().st_mtime_ns
        configured.unlink()
        if is_sound:
            return
    (build / "CMakeCache.txt").unlink(missing_ok=True)


def copy_source(source: Path, copy: Path, skipped: Collection[str]) -> None:
    """Make `copy` follow `source`, file times included. What the build wrote into the copy stays."""
    record = copy.with_name("source-files.json")
    before = json.loads(read_text(record) or "{}")
    stamps = {str(f.relative_to(source)): _stamp(f) for f in _files(source, skipped)}
    for name in before.keys() - stamps.keys():
        with suppress(FileNotFoundError, IsADirectoryError):
            (copy / name).unlink()
    for name, stamp in stamps.items():
        target = copy / name
        if S_ISDIR(stamp[-1]):
            target.mkdir(parents=True, exist_ok=True)
        elif before.get(name) != stamp or not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            _copy_file(source / name, target, source)
    write_atomically(record, json.dumps(stamps))


def _copy_file(file: Path, target: Path, source: Path) -> None:
    if not file.is_symlink():
        shutil.copy2(file, target)
        target.chmod(target.stat().st_mode | 0o200)
        return
    # From the copy, a relative link that leaves the tree would lead nowhere.
    leads_to = Path(os.path.normpath(file.parent / os.readlink(file)))
    target.symlink_to(os.path.relpath(leads_to, file.parent) if leads_to.is_relative_to(source) else leads_to)


def _stamp(file: Path) -> list[int]:
    status = file.lstat()
    return [status.st_size, status.st_mtime_ns, status.st_mode]


def _is_cmake_code(name: str) -> bool:
    return name == "CMakeLists.txt" or name.endswith(".cmake")


def _files(root: Path, skipped: Collection[str]) -> Iterator[Path]:
    """Files, links and empty folders, outside build trees and the skipped folders."""
    for folder, subfolders, names in os.walk(root):
        if folder != str(root) and (folder in skipped or "CMakeCache.txt" in names):
            subfolders.clear()
            continue
        paths = [Path(folder, name) for name in names + subfolders]
        yield from (path for path in paths if path.is_symlink() or path.is_file()) if paths else [Path(folder)]
