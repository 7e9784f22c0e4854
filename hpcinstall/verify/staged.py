"""Check a staged install before it is published. Exit 0 from a build proves nothing."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from hpcinstall.findings import Finding
from hpcinstall.verify.device_code import check_device_code
from hpcinstall.verify.elf import read_elf
from hpcinstall.verify.libraries import check_libraries


def staged_prefix(staging: Path, prefix: Path) -> Path:
    """Where DESTDIR=staging put the prefix's files."""
    return staging / prefix.relative_to("/")


def staged_files(root: Path) -> list[Path]:
    """Every file and link below root, links to folders included."""
    found = (Path(folder, name) for folder, subfolders, names in os.walk(root) for name in subfolders + names)
    return sorted(path for path in found if path.is_symlink() or not path.is_dir())


def verify_staged(staging: Path, prefix: Path, archs: Sequence[str], expected: Mapping[str, str]) -> list[Finding]:
    root = staged_prefix(staging, prefix)
    everything = staged_files(staging)
    files = {str(file.relative_to(root)): file for file in everything if file.is_relative_to(root)}
    findings = []
    if outside := [f"/{file.relative_to(staging)}" for file in everything if not file.is_relative_to(root)]:
        findings.append(
            Finding(
                "outside-prefix",
                "warning",
                "\n".join([f"{len(outside)} file(s) belong outside the prefix, and were left out", *outside[:3]]),
                "give the project's variable for that directory with -D",
            )
        )
    if not files:
        fix = "give the project install() rules, or turn on the option that guards them with -D"
        return [*findings, Finding("nothing-built", "error", "the build installed no file into the prefix", fix)]
    elves = {name: elf for name, file in files.items() if (elf := read_elf(file))}
    if archives := [name for name in files if name.endswith(".a")]:
        findings.append(Finding("not-checked", "note", f"static libraries are not checked: {', '.join(archives[:3])}"))
    return [*findings, *check_device_code(elves, archs), *check_libraries(elves, root, prefix, expected)]
