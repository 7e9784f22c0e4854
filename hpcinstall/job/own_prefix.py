"""The prefix of a --command, which writes into it directly: the earlier install waits beside it until all is well."""

from __future__ import annotations

import json
import shutil
from contextlib import suppress
from pathlib import Path

from hpcinstall.files import read_text, write_atomically
from hpcinstall.findings import Finding, FindingError
from hpcinstall.verify.staged import staged_files

_MANIFEST = ".hpcinstall-files.json"


def is_ours(prefix: Path) -> bool:
    """Whether it is new, or holds only what hpcinstall put there."""
    if _earlier(prefix).exists():  # a job is at work there, or was killed at it
        return True
    listed = {_MANIFEST}
    with suppress(ValueError, KeyError, TypeError):
        listed.update(json.loads(read_text(prefix / _MANIFEST))["files"])
    if not (prefix / _MANIFEST).exists():  # it may be as large as a home directory
        return not (prefix.is_dir() and any(prefix.iterdir()))
    return all(name in listed or "__pycache__/" in name for name in _names(prefix))


def foreign_prefix(prefix: Path) -> Finding:
    return Finding(
        "foreign-prefix",
        "error",
        f"{prefix} holds files that hpcinstall did not put there\n"
        "a command installs straight into its prefix and may empty it, so a failure could not be undone",
        "give a new or empty --prefix",
    )


def clear_prefix(prefix: Path) -> None:
    restore_prefix(prefix)
    if not is_ours(prefix):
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


def write_manifest(prefix: Path) -> None:
    write_atomically(prefix / _MANIFEST, json.dumps({"format": 1, "files": _names(prefix)}))


def keep_prefix(prefix: Path) -> None:
    write_manifest(prefix)
    # Renamed first, so that half of it can never come back.
    gone = _earlier(prefix).rename(f"{_earlier(prefix)}-gone")
    shutil.rmtree(gone, ignore_errors=True)


def _earlier(prefix: Path) -> Path:
    real = prefix.resolve()
    return real.parent / f".{real.name}.hpcinstall-earlier"


def _names(prefix: Path) -> list[str]:
    return [str(file.relative_to(prefix)) for file in staged_files(prefix)]
