"""Show the first real error of a failed command. The last line of make or pip never says what went wrong."""

from __future__ import annotations

import re
import shlex
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path

from hpcinstall.findings import Finding
from hpcinstall.network import UNREACHABLE, without_secrets

_ERROR = re.compile(
    r"^\s*CMake Error|\b(fatal )?[Ee]rror( #?\d+(-D)?)?:|\d: ERROR:|nvcc fatal|undefined reference to|cannot find [-/]"
    r"|No rule to make target|No space left on device|Disk quota exceeded"
)
_FROM_A_COMPILER = re.compile(r"[:(]\d+\)?: (fatal )?error|undefined reference to|cannot find -l")
_PIPS_LAST_WORDS = re.compile(r"\s*error: subprocess-exited-with-error")
_NEXT_TOPIC = re.compile(r"\s*(-- |Call Stack|\[ *\d+[%/]|ninja: |g?make(\[\d+\])?: |FAILED: |Traceback )")
_LACKING = re.compile(
    r"""cannot find -l([\w+-]+)|Could NOT find (\w+)|configuration file provided by "([\w+.-]+)"|"""
    r"""Dependency "([\w+.-]+)" not found"""
)
_ID_OF_LACKING = {"cuda|cudart|cudatoolkit": "cuda", "cudnn": "cudnn", "nccl": "nccl", "lapack|(open)?blas": "lapack"}
_ID_OF_LACKING |= {"mpi(_\\w+)?": "mpi"}
_URL = re.compile(r"\b(?:https?|ftp|ssh|git)://[^\s'\"<>)]+")
_CONFIGURED_AGAIN = b"== hpcinstall configures again"  # job-wrappers.sh.j2 prints it
_LONGEST_ERROR = 500
_SHOWN_LINES = 8
_SHOWN_WIDTH = 300


def explain_failure(stage: str, log: Path, offset: int, also_lacking: Callable[[], Sequence[str]] = tuple) -> Finding:
    """`offset` is where the command's output begins. `also_lacking` is asked if CMake has missed a package."""
    what = "the project's install step" if stage == "stage" else f"the {stage} stage"
    offset = _last_configure(log, offset)
    shown = [line[:_SHOWN_WIDTH] for line in _first_error(_lines(log, offset))]
    read_log = f"read the whole log with: hpcinstall logs {shlex.quote(str(log.parent))}"
    if not _FROM_A_COMPILER.search("\n".join(shown)) and (finding := _no_network(what, _lines(log, offset))):
        return finding
    if lacking := _LACKING.search(" ".join(map(str.strip, shown))):
        first = next(filter(None, lacking.groups()))
        others = [name for name in also_lacking() if name.lower() != first.lower()] if not lacking[1] else []
        kinds = (kind for pattern, kind in _ID_OF_LACKING.items() if re.fullmatch(pattern, first, re.IGNORECASE))
        return Finding(
            f"{next(kinds, 'dependency')}-not-found",
            "error",
            "\n".join([f"{what} failed, for it did not find {', '.join([first, *others])}", *shown]),
            f"load what has {'them' if others else 'it'} (`module avail {' '.join([first, *others]).lower()}`), "
            "or add -e CMAKE_PREFIX_PATH=DIR; then plan again",
        )
    return Finding("build-failed", "error", "\n".join([f"{what} failed", *shown]), read_log)


def _last_configure(log: Path, offset: int) -> int:
    """What went wrong before the audit's presets is mended."""
    position = offset
    with log.open("rb") as file:
        file.seek(offset)
        for line in file:
            position += len(line)
            offset = position if _CONFIGURED_AGAIN in line else offset
    return offset


def _lines(log: Path, offset: int) -> Iterator[str]:
    with log.open(encoding="utf-8", errors="replace") as file:
        file.seek(offset)
        lines = (text for line in file if (text := re.sub(r"\x1b\[[\d;]*[mK]", "", line).rstrip()))
        yield from takewhile(lambda line: not _PIPS_LAST_WORDS.match(line), lines)


def _first_error(lines: Iterator[str]) -> Sequence[str]:
    """Else the last lines."""
    last: deque[str] = deque(maxlen=_SHOWN_LINES)
    for line in lines:
        if _ERROR.search(line):
            detail = list(takewhile(lambda text: not _NEXT_TOPIC.match(text), islice(lines, _LONGEST_ERROR)))
            # Where a test compile fails, CMake quotes the compiler's own error far down.
            quoted = [text for text in detail[_SHOWN_LINES - 1 :] if _ERROR.search(text)]
            return [line, *detail[: _SHOWN_LINES - 1], *(quoted[:1] if "CMake Error" in line else ())]
        last.append(line)
    return last


def _no_network(what: str, lines: Iterator[str]) -> Finding | None:
    url, evidence, name = None, None, None
    for line in lines:
        named = re.search(r"([\w+-]+?)-(populate|subbuild)\b", line)  # FetchContent's
        name = named[1] if named and not evidence else name
        if (found := _URL.search(line)) and not (evidence and url):
            url = found[0].rstrip("/:,.")
        if not evidence and UNREACHABLE.search(line):
            evidence = line.strip()[:_SHOWN_WIDTH]
    if not evidence:
        return None
    supply = f"add -D FETCHCONTENT_SOURCE_DIR_{name.upper()}=DIR" if name else "put it where the project looks first"
    return Finding(
        "no-network",
        "error",
        without_secrets(f"{what} could not download {url or 'what it needs'}\n{evidence}"),
        f"fetch it on the login node, and {supply}; or, if the nodes have a proxy, add -e https_proxy=URL",
    )
