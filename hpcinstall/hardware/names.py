"""Tell a GPU's architecture from what a site calls it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache

from hpcinstall.hardware.archs import parse_archs
from hpcinstall.shipped_files import load_table


def arch_named_by(names: Iterable[str]) -> str | None:
    """None unless they name exactly one."""
    texts = [re.sub(r"[^a-z0-9]+", " ", name.lower()) for name in names]
    archs = {arch for arch, pattern in _patterns().items() if any(map(pattern.search, texts))}
    archs |= {"".join(match) for text in texts for match in re.findall(r"compute capability (\d+) (\d)\b", text)}
    return archs.pop() if len(archs) == 1 else None


def cray_accelerator(env: Mapping[str, str]) -> tuple[str, ...]:
    """The architecture that a craype-accel module has set: nvidia80, or amd_gfx90a."""
    with suppress(ValueError):  # "host", or none
        return parse_archs(re.sub(r"^(nvidia|amd_)", "", env.get("CRAY_ACCEL_TARGET", "")))
    return ()


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    table = load_table("hardware/gpu_names.yaml", dict[str, str])
    return {arch: re.compile(rf"\b({pattern})\b") for arch, pattern in table.items()}
