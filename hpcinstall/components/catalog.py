"""The schema of catalog.yaml."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from typing import Optional

from hpcinstall.shipped_files import load_table


@dataclass(frozen=True)
class Flavour:
    """One implementation of a library. Within one provider, the first flavour that fits is taken."""

    library: str  # a regular expression for the NAME in libNAME.so
    vendor: Optional[str] = None
    header: Optional[str] = None  # must be there, if named
    companion: Optional[str] = None  # a second library to link, from whichever provider has it
    also_serves: tuple[str, ...] = ()  # other libNAME.so that it can stand in for
    version_headers: tuple[str, ...] = ()  # default: the header
    version_macros: tuple[str, ...] = ()
    told_by_version: bool = False  # it is this flavour only if those macros are defined


@dataclass(frozen=True)
class CatalogEntry:
    title: str
    words: tuple[str, ...]  # a module or variable whose name holds one of these is looked at first
    needs: Optional[str] = None  # a component without which this one is of no use
    flavours: tuple[Flavour, ...] = ()
    programs: dict[str, tuple[str, ...]] = field(default_factory=dict)  # role -> names in bin/
    system_prefixes: tuple[str, ...] = ()  # globs below /usr, where distributions keep it apart


@cache
def catalog() -> dict[str, CatalogEntry]:
    return load_table("components/catalog.yaml", dict[str, CatalogEntry])
