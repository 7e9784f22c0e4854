"""Staging for a Makefile that has no install target, or one that knows no DESTDIR."""

from __future__ import annotations

import os
import re
import shutil
import textwrap
from pathlib import Path

from hpcinstall.files import is_binary_code
from hpcinstall.findings import Finding
from hpcinstall.job.work_dir import LONG_AGO
from hpcinstall.verify.staging import staged_files, staged_prefix

_LIBRARY = re.compile(r"\.(a|so(\.\d+)*)$")


def stage_what_was_made(top: Path, staging: Path, prefix: Path) -> list[Finding]:
    """Programs go into bin and libraries into lib, with the headers of include if there is a library."""
    root = staged_prefix(staging, prefix)
    code = [file for file in staged_files(top) if file.is_file() and is_binary_code(file)]
    made = [file for file in code if file.stat().st_mtime > LONG_AGO]
    libraries = [file for file in made if _LIBRARY.search(file.name)]
    programs = [file for file in made if file not in libraries and os.access(file, os.X_OK)]
    for folder, files in (("bin", programs), ("lib", libraries)):
        # Of two with one name, the one nearer the top stays.
        for file in {file.name: file for file in sorted(files, key=lambda file: -len(file.parts))}.values():
            (root / folder).mkdir(parents=True, exist_ok=True)
            if file.is_symlink() and file.resolve().name != file.name and file.resolve() in map(Path.resolve, files):
                (root / folder / file.name).symlink_to(file.resolve().name)
            else:
                shutil.copy2(file, root / folder / file.name)
    if libraries and (top / "include").is_dir():
        shutil.copytree(top / "include", root / "include", ignore_dangling_symlinks=True)
    names = textwrap.shorten(", ".join(sorted({file.name for file in (*programs, *libraries)})), 200)
    message = f"the Makefile installs into no prefix, so what it made was taken: {names}"
    return [Finding("no-install-target", "note", message)] if made else []


def forget_staging(staging: Path) -> None:
    """The install was told of a prefix below `staging`, and may have written that into text files and links."""
    path = os.fsencode(staging)
    for file in staged_files(staging):
        if file.is_symlink():
            if (target := os.readlink(file)).startswith(f"{staging}/"):
                file.unlink()
                file.symlink_to(target.removeprefix(str(staging)))
        elif not is_binary_code(file) and path in (content := file.read_bytes()) and b"\0" not in content:
            mode = file.stat().st_mode
            file.unlink()
            file.write_bytes(content.replace(path, b""))
            file.chmod(mode)
