"""Check a staged install before it is published. Exit 0 from a build proves nothing."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hpcinstall.findings import Finding
from hpcinstall.verify.device_code import check_device_code
from hpcinstall.verify.elf import read_elf
from hpcinstall.verify.features import check_features
from hpcinstall.verify.libraries import check_libraries

_HOW_TO_INSTALL = {
    "cmake": "give the project install() rules, or turn on the option that guards them with -D",
    "meson": "give the project's targets `install: true`",
    "make": "name the target that builds it: --command 'make TARGET && cp PROGRAM \"$PREFIX\"'",
    "command": 'have the command install into "$PREFIX"',
}


@dataclass(frozen=True)
class ExpectedResult:
    archs: Sequence[str] = ()
    libraries: Mapping[str, str] = field(default_factory=dict)  # NAME of libNAME.so -> the folders that it may be from
    required: Mapping[str, str] = field(default_factory=dict)  # a component -> the pattern of its traces
    looked_for: Mapping[str, str] = field(default_factory=dict)  # the same, where its absence is only a warning
    system: str = "cmake"
    needs_code: bool = False


def staged_prefix(staging: Path, prefix: Path) -> Path:
    """Where DESTDIR=staging put the prefix's files."""
    return staging / prefix.relative_to("/")


def staged_files(root: Path) -> list[Path]:
    """Every file and link below root, links to folders included."""
    found = (Path(folder, name) for folder, subfolders, names in os.walk(root) for name in subfolders + names)
    return sorted(path for path in found if path.is_symlink() or not path.is_dir())


def verify_staged(staging: Path, prefix: Path, expected: ExpectedResult) -> list[Finding]:
    """`staging` is / for files that are in their place already."""
    root = staged_prefix(staging, prefix)
    everything = staged_files(root if root == prefix else staging)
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
        fix = _HOW_TO_INSTALL.get(expected.system, "read the log: the project's install step did nothing")
        return [*findings, Finding("nothing-built", "error", "the build installed no file into the prefix", fix)]
    elves = {name: elf for name, file in files.items() if (elf := read_elf(file))}
    if archives := [name for name in files if name.endswith(".a")]:
        findings.append(Finding("not-checked", "note", f"static libraries are not checked: {', '.join(archives[:3])}"))
    if expected.needs_code and not (elves or archives):
        message = "the build succeeded, and its wheel holds no compiled code"
        fix = "read the log for what the project skipped; if it compiles only when it runs, add --ignore nothing-built"
        return [*findings, Finding("nothing-built", "error", message, fix)]
    code = [*(elf.path for elf in elves.values()), *(files[name] for name in archives)]
    findings += check_features(code, expected.required, expected.looked_for)
    lacks_cuda = any(finding.id == "feature-missing" and "cuda" in finding.message for finding in findings)
    findings += () if lacks_cuda else check_device_code(elves, expected.archs)
    return [*findings, *check_libraries(elves, root, prefix, expected.libraries)]
