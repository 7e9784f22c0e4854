"""Is each component that was asked for in the result? A build that leaves one out mostly exits 0."""

from __future__ import annotations

import mmap
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from hpcinstall.findings import Finding
from hpcinstall.verify.model import ExpectedResult, Judged, not_made


def check_features(code: Mapping[str, Path], expected: ExpectedResult) -> Iterator[Judged]:
    """`code` are the programs and libraries. A trace is a symbol or a library's name, so any kind of linking shows."""
    how = "read in the log why it was left out; give its switch with -D or -e, or its target with --command"
    for name, pattern in sorted({**expected.looked_for, **expected.required}.items()):
        if not code:
            yield not_made(name, f"nothing compiled was installed, so {name} cannot be seen in it")
        elif user := next((file for file, path in code.items() if _holds(path, pattern)), None):
            yield Judged(name, f"used by {user}")
        else:
            finding = Finding(
                "feature-missing",
                "error" if name in expected.required else "warning",
                f"{name} is {'part of the plan' if expected.system else 'loaded'}, and the result does not use it\n"
                f"none of its {len(code)} program(s) and libraries links it, opens it or calls it",
                f"{how if expected.system else 'build it again with its switch on'}; or add --without {name}",
            )
            yield Judged(name, "", [finding])


def _holds(file: Path, pattern: str) -> bool:
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return re.search(pattern.encode(), content) is not None
