"""Is each component that was asked for in the result? A build that leaves one out mostly exits 0."""

from __future__ import annotations

import mmap
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hpcinstall.findings import Finding


def check_features(
    code: Sequence[Path], required: Mapping[str, str], looked_for: Mapping[str, str]
) -> Iterator[Finding]:
    """`code` are the programs and libraries. A trace is a symbol or a library's name, so any kind of linking shows."""
    code = [file for file in code if file.stat().st_size]
    for name, pattern in {**looked_for, **required}.items():
        if not code:
            yield Finding("not-checked", "note", f"nothing compiled was installed, so {name} cannot be seen in it")
        elif not any(_holds(file, pattern) for file in code):
            yield Finding(
                "feature-missing",
                "error" if name in required else "warning",
                f"{name} is part of the plan, and the result does not use it\n"
                f"none of its {len(code)} program(s) and libraries links it, opens it or calls it",
                f"read in the log why it was left out; give its switch with -D or -e, or its target with --command; "
                f"or add --without {name}",
            )


def _holds(file: Path, pattern: str) -> bool:
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return re.search(pattern.encode(), content) is not None
