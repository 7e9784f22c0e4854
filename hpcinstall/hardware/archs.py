"""GPU architectures as nvcc names them: 80, 90, 90a, 100f."""

from __future__ import annotations

import re


def parse_archs(text: str) -> tuple[str, ...]:
    """From a list as people type it: 80,90 or "8.0;9.0" or sm_90a. Raises ValueError."""
    archs = []
    for word in re.split(r"[,;\s]+", text.strip(",; ")):
        match = re.fullmatch(r"(?:sm_?|compute_)?([1-9]\d?)\.?(\d[af]?)(?:-real)?", word.lower(), re.ASCII)
        if not match:
            raise ValueError(f"{word!r} is no GPU architecture; give compute capabilities, such as 80,90")
        archs.append(match[1] + match[2])
    return tuple(dict.fromkeys(archs))


def arch_number(arch: str) -> int:
    return int(arch.rstrip("af"))


def runs_on(code: str, gpu: str) -> bool:
    """Machine code runs on later GPUs of its own major version. With an `a`, it runs on that one alone."""
    built, card = arch_number(code), arch_number(gpu)
    return built == card if code.endswith("a") else built // 10 == card // 10 and built <= card
