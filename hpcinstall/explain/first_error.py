"""Show the first real error of a failed command. Make's last line never says what went wrong."""

from __future__ import annotations

import re
import shlex
from collections import deque
from itertools import islice, takewhile
from pathlib import Path

from hpcinstall.findings import Finding

_ERROR = re.compile(
    r"^CMake Error|\b(fatal )?[Ee]rror( #?\d+(-D)?)?:|nvcc fatal|undefined reference to|cannot find -l"
    r"|No rule to make target|No space left on device|Disk quota exceeded"
)
_NEXT_TOPIC = re.compile(r"-- |Call Stack|\[ *\d+[%/]|ninja: |g?make(\[\d+\])?: |FAILED: ")
_LONGEST_ERROR = 500
_SHOWN_LINES = 8
_SHOWN_WIDTH = 300


def explain_failure(stage: str, log: Path, offset: int) -> Finding:
    """`offset` is where the command's output begins in the log."""
    shown: deque[str] = deque(maxlen=_SHOWN_LINES)
    with log.open(encoding="utf-8", errors="replace") as file:
        file.seek(offset)
        lines = (text for line in file if (text := re.sub(r"\x1b\[[\d;]*[mK]", "", line).rstrip()))
        for line in lines:
            if _ERROR.search(line):
                detail = list(takewhile(lambda text: not _NEXT_TOPIC.match(text), islice(lines, _LONGEST_ERROR)))
                # Where a test compile fails, CMake quotes the compiler's own error far down.
                quoted = [text for text in detail[_SHOWN_LINES - 1 :] if _ERROR.search(text)]
                shown = deque([line, *detail[: _SHOWN_LINES - 1], *(quoted[:1] if line.startswith("CMake") else ())])
                break
            shown.append(line)
    return Finding(
        "build-failed",
        "error",
        "\n".join([f"the {stage} stage failed", *(line[:_SHOWN_WIDTH] for line in shown)]),
        f"read the whole log with: hpcinstall logs {shlex.quote(str(log.parent))}",
    )
