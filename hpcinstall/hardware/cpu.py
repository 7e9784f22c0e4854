"""CPUs, by archspec's names. It is imported late: it reads a large table, and needs ctypes."""

from __future__ import annotations

import re
import warnings
from collections.abc import Collection
from contextlib import suppress
from typing import Any

# What a node is taken to have at least, where nobody has looked. That is any x86 server made since about 2015.
_MODEST = {"x86_64": "x86_64_v3"}


def detect_cpu() -> str | None:
    try:
        from archspec.cpu import host
    except ImportError:
        return None
    return str(host().name)


def known_cpus() -> list[str]:
    from archspec.cpu import TARGETS

    return list(TARGETS)


def family_of(cpu: str | None) -> str | None:
    found = _lookup(cpu)
    return str(found.family.name) if found else None


def best_common(own: str, others: Collection[str | None]) -> str | None:
    """The newest kind whose code runs on `own` and all the others; None if there is none."""
    modest = _MODEST.get(family_of(own) or "", family_of(own))
    cpus = [_lookup(name) or _lookup(modest) for name in (own, *others)]
    if not all(cpus):
        return None
    shared = [cpu for cpu in (cpus[0], *cpus[0].ancestors) if all(cpu <= other for other in cpus)]
    return str(max(shared, key=lambda cpu: len(cpu.ancestors)).name) if shared else None


def compiler_flag(cpu: str, compiler: str, version: str) -> str:
    """One word, so that it can stand wherever -march=native does. Other compilers take an old GCC's spelling."""
    found = _lookup(cpu)
    for asked in ((compiler, version), ("gcc", "9.1")):
        for candidate in (found, *found.ancestors):
            with suppress(ValueError), warnings.catch_warnings():  # ValueError: the compiler is older than the CPU
                warnings.simplefilter("ignore")
                if flag := re.search(r"-m(arch|cpu)=\S+", candidate.optimization_flags(*asked)):
                    return flag[0]
    return "-mtune=generic"


def _lookup(cpu: str | None) -> Any:
    from archspec.cpu import TARGETS

    return TARGETS.get(cpu or "")
