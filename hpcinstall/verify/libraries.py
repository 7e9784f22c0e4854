"""Does each file find its libraries with no module loaded, and are they the planned copies?"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from hpcinstall.files import is_within
from hpcinstall.findings import Finding, Severity
from hpcinstall.process import run
from hpcinstall.verify.elf import ElfFile

# The driver's own libraries are rightly absent on a node with no GPU.
_DRIVER = re.compile(r"lib(cuda|nvidia-[\w-]+|nvcuvid|nvoptix)\.so")
_RESOLVED = re.compile(r"^\s*(\S+) => (.+?)(?: \(0x[\da-f]+\))?$", re.MULTILINE)
_TOO_OLD = re.compile(r"([^:\n]+): version `(.+)' not found")
_VERDICTS: dict[str, tuple[Severity, str | None]] = {
    "not-checked": ("note", None),
    "unresolved-library": ("error", "load the module that has it and plan again, so that it goes on the RPATH"),
    "libstdcxx-too-old": ("error", "unload the module that brings the older copy, and plan again"),
    "wrong-library": ("error", "give the project's own variable for that library with -D, or add --without for it"),
}


def check_libraries(
    files: Mapping[str, ElfFile], root: Path, prefix: Path, expected: Mapping[str, str]
) -> Iterator[Finding]:
    """Asks the real loader, through ldd: these files were built here a moment ago."""
    problems: dict[tuple[str, str], str] = {}  # each cause once, with the first file that shows it
    for name, elf in files.items():
        if not elf.needed:
            continue
        # $ORIGIN will also lead to what the prefix holds already.
        origin = str(prefix / elf.path.parent.relative_to(root))
        later = [origin + entry.partition("ORIGIN")[2].lstrip("}") for entry in elf.rpath if entry.startswith("$")]
        outcome = run(["ldd", str(elf.path)], {"PATH": "/usr/bin:/bin", "LD_LIBRARY_PATH": ":".join(later)})
        if not outcome.ok:
            problems.setdefault(("not-checked", "ldd could not tell what some files load"), name)
        for problem in _problems(elf, outcome.stdout + outcome.stderr, root, expected):
            problems.setdefault(problem, name)
    for (finding_id, message), name in problems.items():
        severity, fix = _VERDICTS[finding_id]
        yield Finding(finding_id, severity, f"{message}\nseen in {name}", fix)


def _problems(elf: ElfFile, report: str, root: Path, expected: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for library, path in _RESOLVED.findall(report):
        planned = expected.get(library.removeprefix("lib").partition(".so")[0])
        if path == "not found":
            if not _DRIVER.match(library):
                yield "unresolved-library", f"{library} is not found when no module is loaded"
        elif planned and library in elf.needed and not is_within(path, root) and not _is_from(path, planned):
            yield "wrong-library", f"the result loads {path}, not the planned copy in {planned}"
    for path, version in _TOO_OLD.findall(report):
        yield "libstdcxx-too-old" if "libstdc++" in path else "unresolved-library", f"{path.strip()} lacks {version}"


def _is_from(path: str, folders: str) -> bool:
    name = os.path.basename(path)
    return os.path.realpath(path) in (os.path.realpath(f"{folder}/{name}") for folder in folders.split(":"))
