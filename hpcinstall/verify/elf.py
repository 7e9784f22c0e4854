"""Read what an ELF file needs, and where it looks for that."""

from __future__ import annotations

import os
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from elftools.common.exceptions import ELFError
from elftools.common.utils import parse_cstring_from_stream
from elftools.elf.elffile import ELFFile

# What reading a file of another kind, or one that was cut short, can raise.
BROKEN_ELF = (ELFError, struct.error, ValueError, OverflowError, TypeError, AttributeError, AssertionError)


@dataclass(frozen=True)
class ElfFile:
    path: Path
    machine: tuple[str, int]
    soname: str | None
    needed: tuple[str, ...]
    rpath: tuple[str, ...]
    is_runpath: bool  # then it does not serve the libraries of its libraries
    rpath_offset: int | None  # of its text in the file
    rpath_tag_offset: int | None  # of the one byte of its tag that is not zero
    needed_versions: Mapping[str, frozenset[str]]  # a library -> versions such as GLIBCXX_3.4.29
    versions: frozenset[str]


def read_elf(path: Path) -> ElfFile | None:
    """None for a link, and for a file of any other kind."""
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as stream:
        try:
            return _read(path, stream)
        except BROKEN_ELF:
            return None


def _read(path: Path, stream: BinaryIO) -> ElfFile:
    elf = ELFFile(stream)
    needed, soname, rpath, is_runpath, rpath_offset, tag_offset = [], None, "", False, None, None
    needed_versions, versions = {}, set()
    for section in elf.iter_sections():
        if section["sh_type"] == "SHT_GNU_verneed":
            needed_versions = {need.name: frozenset(v.name for v in names) for need, names in section.iter_versions()}
        elif section["sh_type"] == "SHT_GNU_verdef":
            versions = {version.name for _, names in section.iter_versions() for version in names}
        for index, tag in enumerate(section.iter_tags() if section["sh_type"] == "SHT_DYNAMIC" else ()):
            if tag["d_tag"] == "DT_NEEDED":
                needed.append(tag.needed)
            elif tag["d_tag"] == "DT_SONAME":
                soname = tag.soname
            elif tag["d_tag"] in ("DT_RPATH", "DT_RUNPATH") and not is_runpath:
                is_runpath = tag["d_tag"] == "DT_RUNPATH"
                rpath_offset = elf.get_section(section["sh_link"])["sh_offset"] + tag["d_val"]
                word = elf.elfclass // 8
                tag_offset = section["sh_offset"] + index * 2 * word + (0 if elf.little_endian else word - 1)
    if rpath_offset is not None:
        # Read as bytes: the length must be exact, whatever the encoding of its paths.
        rpath = os.fsdecode(parse_cstring_from_stream(stream, rpath_offset))
    return ElfFile(
        path=path,
        machine=(str(elf["e_machine"]), elf.elfclass),
        soname=soname,
        needed=tuple(needed),
        rpath=tuple(rpath.split(":")) if rpath else (),
        is_runpath=is_runpath,
        rpath_offset=rpath_offset,
        rpath_tag_offset=tag_offset,
        needed_versions=needed_versions,
        versions=frozenset(versions),
    )
