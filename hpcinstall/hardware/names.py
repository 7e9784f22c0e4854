"""Tell a GPU's architecture, or a CPU's, from what a site calls it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache

from hpcinstall.hardware.archs import parse_archs
from hpcinstall.tables import load_table


def arch_named_by(names: Iterable[str]) -> str | None:
    """None unless they name exactly one."""
    texts = _as_words(names)
    archs = _named("gpu_names", texts)
    archs |= {"".join(match) for text in texts for match in re.findall(r"compute capability (\d+) (\d)\b", text)}
    return archs.pop() if len(archs) == 1 else None


def cpu_named_by(names: Iterable[str]) -> str | None:
    cpus = _named("cpu_names", _as_words(names))
    return cpus.pop() if len(cpus) == 1 else None


def cray_accelerator(env: Mapping[str, str]) -> tuple[str, ...]:
    """The architecture that a craype-accel module has set: nvidia80, or amd_gfx90a."""
    with suppress(ValueError):  # "host", or none
        return parse_archs(re.sub(r"^(nvidia|amd_)", "", env.get("CRAY_ACCEL_TARGET", "")))
    return ()


def _as_words(names: Iterable[str]) -> list[str]:
    return [re.sub(r"[^a-z0-9]+", " ", name.lower()) for name in names]


def _named(table: str, texts: Sequence[str]) -> set[str]:
    return {meant for meant, pattern in _patterns(table).items() if any(map(pattern.search, texts))}


@cache
def _patterns(name: str) -> dict[str, re.Pattern[str]]:
    table = load_table(f"hardware/{name}.yaml", dict[str, str])
    return {arch: re.compile(rf"\b({pattern})\b") for arch, pattern in table.items()}
