"""What hpcinstall put into a prefix. It removes or replaces a file only while that is still as it was put there."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from hpcinstall.fetch.snapshots import checksum
from hpcinstall.files import read_text, write_atomically

FOLDER = ".hpcinstall"  # in the prefix, with a file for each install there


def fingerprint(file: Path) -> str | None:
    if file.is_symlink():
        return f"link:{os.readlink(file)}"
    with suppress(OSError):
        return f"sha256:{checksum(file)}"
    return None


def read_manifest(prefix: Path, name: str) -> dict[str, list[str]]:
    """Each file with its fingerprint. While a new install is being moved in, a file has both that and the old one."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        files = json.loads(read_text(prefix / FOLDER / f"{name}.json"))["files"]
        return {
            file: list(marks)
            for file, marks in files.items()
            if not os.path.isabs(file) and ".." not in file.split("/")
        }
    return {}


def all_manifests(prefix: Path) -> dict[str, dict[str, list[str]]]:
    return {file.stem: read_manifest(prefix, file.stem) for file in prefix.glob(f"{FOLDER}/*.json")}


def write_manifest(prefix: Path, name: str, files: Mapping[str, Iterable[str | None]]) -> None:
    (prefix / FOLDER).mkdir(parents=True, exist_ok=True)
    listed = {file: sorted(set(filter(None, marks))) for file, marks in files.items()}
    write_atomically(prefix / FOLDER / f"{name}.json", json.dumps({"format": 1, "files": listed}, indent=0))


def remove_files(prefix: Path, name: str, files: Mapping[str, list[str]]) -> list[str]:
    """Those of this install that no other has too, and the folders that this empties. Returns the changed ones."""
    shared = {file for other, theirs in all_manifests(prefix).items() if other != name for file in theirs}
    changed = []
    for file in sorted(files.keys() - shared):
        if fingerprint(prefix / file) in files[file]:
            (prefix / file).unlink()
            with suppress(OSError):
                for folder in Path(file).parents:
                    if folder.name:
                        (prefix / folder).rmdir()
        elif os.path.lexists(prefix / file):
            changed.append(file)
    return changed


def remove_install(prefix: Path, name: str, keeps_files: bool = False) -> list[str]:
    changed = [] if keeps_files else remove_files(prefix, name, read_manifest(prefix, name))
    (prefix / FOLDER / f"{name}.json").unlink(missing_ok=True)
    with suppress(OSError):
        (prefix / FOLDER).rmdir()
        prefix.rmdir()
    return changed
