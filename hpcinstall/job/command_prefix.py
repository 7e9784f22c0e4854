"""The prefix of a --command, which writes into it directly: the earlier install waits beside it until all is well."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

from hpcinstall.findings import Finding, FindingError
from hpcinstall.job.manifest import FOLDER, fingerprint, read_manifest, write_manifest
from hpcinstall.verify.staging import staged_files


def is_ours(prefix: Path, name: str) -> bool:
    """Whether it is new, or holds only what an earlier install of this name put there."""
    if _earlier(prefix).exists():  # a job is at work there, or was killed at it
        return True
    listed = {*read_manifest(prefix, name), f"{FOLDER}/{name}.json"}
    # It stops at the first other file, for the prefix may be as large as a home directory.
    files = (os.path.join(folder, file) for folder, _, names in os.walk(prefix) for file in names)
    return all(os.path.relpath(file, prefix) in listed or "/__pycache__/" in file for file in files)


def foreign_prefix(prefix: Path) -> Finding:
    return Finding(
        "foreign-prefix",
        "error",
        f"{prefix} holds files that are not from an earlier install of this project\n"
        "a command installs straight into its prefix and may empty it, so a failure could not be undone",
        "give a new or empty --prefix",
    )


def clear_prefix(prefix: Path, name: str) -> None:
    restore_prefix(prefix)
    if not is_ours(prefix, name):
        raise FindingError(foreign_prefix(prefix))
    prefix = prefix.resolve()
    if prefix.exists():
        prefix.rename(_earlier(prefix))
        prefix.mkdir()
        shutil.copymode(_earlier(prefix), prefix)
    else:
        _earlier(prefix).mkdir()
        prefix.mkdir()


def restore_prefix(prefix: Path) -> None:
    prefix = prefix.resolve()
    if _earlier(prefix).exists():
        shutil.rmtree(prefix, ignore_errors=True)
        _earlier(prefix).rename(prefix)
        with suppress(OSError):
            prefix.rmdir()  # if there was no earlier install


def keep_prefix(prefix: Path, name: str) -> None:
    write_manifest(prefix, name, {str(file.relative_to(prefix)): [fingerprint(file)] for file in staged_files(prefix)})
    # Renamed first, so that half of it can never come back.
    gone = _earlier(prefix).rename(f"{_earlier(prefix)}-gone")
    shutil.rmtree(gone, ignore_errors=True)


def _earlier(prefix: Path) -> Path:
    real = prefix.resolve()
    return real.parent / f".{real.name}.hpcinstall-earlier"
