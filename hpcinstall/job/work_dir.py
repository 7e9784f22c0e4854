"""Bring a lasting work directory up to date, and keep what was built in it where that is sound."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR
from typing import NamedTuple

from hpcinstall.files import is_binary_code, is_output_folder, is_within, read_text, write_atomically
from hpcinstall.job.nested import installed_by_nested_builds
from hpcinstall.source.model import WHOLE_PATH

_CODE = re.compile(r"\.(c|cc|cpp|cxx|cu|hip|f|f90|md|rst)$", re.IGNORECASE)
_STEERS_A_BUILD = re.compile(r"setup|build|conf|version|gen|compile|cmake|script|tool", re.IGNORECASE)
_LEFT_BY_A_BUILD = re.compile(r"(^|/)(config\.(status|cache)|CMakeCache\.txt)$|\.(o|lo|la)$|^build/(lib|temp|bdist)\b")
LONG_AGO = 400_000_000  # 1982: a zip file cannot hold a date before 1980


class Stamp(NamedTuple):
    size: int
    modified: int
    changed: int  # unlike the modification time, tar and rsync cannot set it
    mode: int


def prepare_build(
    source: Path, build: Path, prefix: Path, toolchain: Path, toolchain_copy: Path, skipped: Collection[str]
) -> None:
    """Remove what would be out of date without CMake or make noticing."""
    record = build / ".source-files.json"
    before = _read_stamps(record)
    stamps = _stamps(source, {*skipped, str(source / ".git")}, follow_links=True)
    edited = [name for name in before if stamps.get(name) != before[name]]

    backdated = [name for name in edited if name in stamps and stamps[name].modified < record.stat().st_mtime_ns]
    gone = [file for file in installed_by_nested_builds(build, prefix) if not os.path.lexists(file)]
    if backdated or gone:
        reason = f"{backdated[0]} has changed but has an old date" if backdated else f"{gone[0]} is gone"
        print(f"building everything anew, since {reason}", file=sys.stderr)
        shutil.rmtree(build)

    # CMake remembers the toolchain file's path, so it gets one that outlives the plan directory.
    if not toolchain_copy.exists() or toolchain_copy.read_bytes() != toolchain.read_bytes():
        write_atomically(toolchain_copy, toolchain.read_bytes())
        edited.append("toolchain.cmake")
    configured = build / ".configured"  # the script touches it after a configure that worked
    # A cached value would beat an edited default. Object files stay.
    if not configured.exists() or any(name.endswith(("CMakeLists.txt", ".cmake")) for name in edited):
        (build / "CMakeCache.txt").unlink(missing_ok=True)
    configured.unlink(missing_ok=True)
    build.mkdir(exist_ok=True)
    write_atomically(record, json.dumps(stamps))


def copy_source(source: Path, copy: Path, skipped: Collection[str]) -> None:
    """Make `copy` follow `source`, at first with its file times. What the build wrote into the copy stays."""
    record = _record_of(copy)
    before = _read_stamps(record)
    stamps = _stamps(source, skipped, follow_links=False)
    for name in before.keys() - stamps.keys():
        with suppress(FileNotFoundError, IsADirectoryError):
            (copy / name).unlink()
    for name, stamp in stamps.items():
        target = copy / name
        if S_ISDIR(stamp.mode):
            target.mkdir(parents=True, exist_ok=True)
        elif before.get(name) != stamp or not (os.path.lexists(target) or _LEFT_BY_A_BUILD.search(name)):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            _copy_file(source / name, target, source)
            if name in before:  # an edit made during the last build is older than what that build made
                os.utime(target, follow_symlinks=False)
    write_atomically(record, json.dumps(stamps))


def copy_to_build_in(source: Path, copy: Path, archs: str, skipped: Collection[str]) -> bool:
    """For a build that runs inside its source. Returns whether the copy is new.

    Few such builds notice another GPU, a changed header or a changed setting, so only edited code keeps what was built.
    """
    record, target = _record_of(copy), copy.with_name("built-for")
    before, stamps = _read_stamps(record), _stamps(source, skipped, follow_links=False)
    changed = (name for name in before if stamps.get(name) != before[name] and not name.startswith(".git/"))
    is_only_code = all(_CODE.search(name) or (name in stamps and _is_plain_python(source, name)) for name in changed)
    is_fresh = not copy.exists() or read_text(target) != archs or not is_only_code
    if is_fresh:
        forget_what_was_built(copy)
    copy_source(source, copy, skipped)
    for name in stamps if is_fresh else stamps.keys() - before.keys():
        _discount_earlier_build(copy / name, name)
    write_atomically(target, archs)
    return is_fresh


def forget_what_was_built(copy: Path) -> None:
    for folder in (copy, *copy.parent.glob("build*")):
        shutil.rmtree(folder, ignore_errors=True)
    _record_of(copy).unlink(missing_ok=True)


def _is_plain_python(source: Path, name: str) -> bool:
    """A module of a package, as against a script that takes part in the build."""
    is_in_package = (source / name).with_name("__init__.py").exists()
    return name.endswith(".py") and is_in_package and not _STEERS_A_BUILD.search(name)


def replace_text(copy: Path, name: str, old: str, new: str, is_path: bool = True) -> None:
    """The file keeps its date, or every job would build anew."""
    file = copy / name
    if not (file.is_file() and is_within(file.parent, copy)):
        return
    content, status = file.read_bytes(), file.stat()
    whole = (WHOLE_PATH.encode() if is_path else b"%s") % re.escape(os.fsencode(old))
    if (changed := re.sub(whole, lambda _: os.fsencode(new), content)) != content:
        print(f"in the copy of {name}, {old} is {f'now {new}' if new else 'left out'}", file=sys.stderr)
        write_atomically(file, changed, status.st_mode)  # a link is replaced, not followed
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def _discount_earlier_build(file: Path, name: str) -> None:
    """What the user once built in their checkout must not pass for up to date. A prebuilt library stays usable."""
    if file.is_symlink() or not file.is_file():
        return
    if _LEFT_BY_A_BUILD.search(name):
        file.unlink()
    elif is_binary_code(file):
        os.utime(file, (LONG_AGO, LONG_AGO))


def _record_of(copy: Path) -> Path:
    return copy.with_name(f"{copy.name}-files.json")


def _copy_file(file: Path, target: Path, source: Path) -> None:
    if not file.is_symlink():
        shutil.copy2(file, target)
        target.chmod(target.stat().st_mode | 0o200)
        return
    # From the copy, a relative link that leaves the tree would lead nowhere.
    leads_to = Path(os.path.normpath(file.parent / os.readlink(file)))
    target.symlink_to(os.path.relpath(leads_to, file.parent) if leads_to.is_relative_to(source) else leads_to)


def _read_stamps(record: Path) -> dict[str, Stamp]:
    return {name: Stamp(*stamp) for name, stamp in json.loads(read_text(record) or "{}").items()}


def _stamps(root: Path, skipped: Collection[str], follow_links: bool) -> dict[str, Stamp]:
    stamps = {}
    for file in files_in(root, skipped):
        with suppress(OSError):  # a dangling link, or a file that another program has just removed
            status = os.stat(file, follow_symlinks=follow_links)
            stamp = Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_mode)
            stamps[str(file.relative_to(root))] = stamp
    return stamps


def files_in(root: Path, skipped: Collection[str]) -> Iterator[Path]:
    """Files, links and empty folders, outside build trees and the skipped folders."""
    for folder, subfolders, names in os.walk(root):
        if folder != str(root) and (folder in skipped or is_output_folder(names)):
            subfolders.clear()
            continue
        paths = [Path(folder, name) for name in names + subfolders]
        yield from (path for path in paths if path.is_symlink() or path.is_file()) if paths else [Path(folder)]
