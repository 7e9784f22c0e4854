"""Move verified files into the prefix. Nothing that is already there is removed, unless it is replaced."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from hpcinstall.findings import refusal
from hpcinstall.verify.staged import staged_files, staged_prefix


def publish(staging: Path, prefix: Path) -> None:
    """Copy everything beside its place, then rename. A full disk replaces nothing, and a running program lives on."""
    root = staged_prefix(staging, prefix)
    places = {file: prefix / file.relative_to(root) for file in staged_files(root)}
    for file, place in places.items():
        if place.is_dir() and not (place.is_symlink() and file.is_symlink()):
            raise refusal(
                "not-writable",
                f"the project installs a file as {place}, which is a directory",
                "move that directory away, or plan again with another --prefix",
            )
    for folder, _, _ in os.walk(root):
        (prefix / Path(folder).relative_to(root)).mkdir(parents=True, exist_ok=True)
    copies = {file: place.with_name(f".hpcinstall.{os.getpid()}.{n}") for n, (file, place) in enumerate(places.items())}
    try:
        for file, copy in copies.items():
            shutil.copy2(file, copy, follow_symlinks=False)
        for file, copy in copies.items():
            copy.replace(places[file])
    except BaseException:
        for copy in copies.values():
            copy.unlink(missing_ok=True)
        raise
