"""The many ways in which builds want to be told a GPU's architecture."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Optional

from hpcinstall.hardware.archs import arch_number, is_amd, runs_on


@dataclass(frozen=True)
class Dialect:
    """In `variable` and `each`: {arch} is 90a, {number} 90, {dotted} 9.0a and {dotted_number} 9.0."""

    variable: str = ""
    each: str = "{arch}"
    joiner: Optional[str] = ";"  # None: it takes one, and gets the oldest
    toolkit: str = "cuda"
    channel: str = "environment"
    location: str = ""
    names: dict[str, str] = field(default_factory=dict)  # for {name}; if there are any, it knows no other
    at_most: Optional[int] = None  # it refuses a later one


def spell(dialects: Sequence[Dialect], archs: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """The channel, variable and value of each that can say one of these."""
    for dialect in dialects:
        known = list(dict.fromkeys(filter(None, (_nearest(arch, dialect) for arch in archs))))
        if dialect.joiner is None:
            known = sorted(known, key=lambda arch: 0 if is_amd(arch) else arch_number(arch))[:1]
        if known:
            value = (dialect.joiner or "").join(dict.fromkeys(_filled(dialect.each, arch, dialect) for arch in known))
            yield dialect.channel, _filled(dialect.variable, known[0], dialect), value


def _nearest(arch: str, dialect: Dialect) -> str | None:
    if is_amd(arch):
        return arch if dialect.toolkit == "rocm" and (arch in dialect.names or not dialect.names) else None
    if dialect.toolkit != "cuda":
        return None
    if dialect.names:
        fitting = [known for known in dialect.names if runs_on(known, str(arch_number(arch)))]
        return max(fitting, key=arch_number, default=None)
    return str(dialect.at_most) if dialect.at_most and arch_number(arch) > dialect.at_most else arch


def _filled(template: str, arch: str, dialect: Dialect) -> str:
    number = arch if is_amd(arch) else str(arch_number(arch))
    return template.format(
        arch=arch,
        number=number,
        dotted=re.sub(r"(\d[a-z]?)$", r".\1", arch),
        dotted_number=f"{number[:-1]}.{number[-1]}",
        name=dialect.names.get(arch, ""),
    )
