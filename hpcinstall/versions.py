"""Version numbers, as text and as tuples that compare."""

from __future__ import annotations

import re

Version = tuple[int, ...]


def numbers(text: str | None) -> Version:
    """(12, 4) from "12.4" or "12.4-rc1". Empty where the text does not begin with a number."""
    match = re.match(r"\d{1,9}(\.\d{1,9})*", text or "", re.ASCII)
    return tuple(map(int, match[0].split("."))) if match else ()


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def is_older(version: Version, than: Version) -> bool:
    """Unlike a tuple's own order, this holds 3.20 and 3.20.0 to be the same."""
    return version + (0,) * (len(than) - len(version)) < than
