"""Read what an ELF file needs, where it looks for that, and which GPUs it has code for."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from elftools.common.exceptions import ELFError
from elftools.common.utils import parse_cstring_from_stream
from elftools.elf.elffile import ELFFile

# NVIDIA does not document the fatbin. It is a row of containers, each a row of entries.
_CONTAINER = struct.Struct("<I2xHQ")  # magic, header size, body size
_ENTRY = struct.Struct("<H2xIQ12xI8xQ")  # kind, header size, payload size, SM, flags
_MAGIC = 0xBA55ED50
_PTX, _MACHINE_CODE = 1, 2
_SUFFIX_FLAGS = {0x100000: "a", 0x200000: "f"}


@dataclass(frozen=True)
class ElfFile:
    path: Path
    needed: tuple[str, ...]
    rpath: tuple[str, ...]
    rpath_offset: int | None  # of its text in the file
    rpath_tag_offset: int | None  # of the one byte of its tag that is not zero
    machine_code: frozenset[str]  # GPU architectures
    ptx: frozenset[str]


def read_elf(path: Path) -> ElfFile | None:
    """None for a link, and for a file of any other kind."""
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as stream:
        try:
            return _read(path, stream)
        except ELFError:
            return None


def _read(path: Path, stream: BinaryIO) -> ElfFile:
    elf = ELFFile(stream)
    needed, rpath, rpath_offset, tag_offset = [], "", None, None
    for dynamic in elf.iter_sections("SHT_DYNAMIC"):
        for index, tag in enumerate(dynamic.iter_tags()):
            if tag["d_tag"] == "DT_NEEDED":
                needed.append(tag.needed)
            elif tag["d_tag"] in ("DT_RPATH", "DT_RUNPATH"):
                rpath_offset = elf.get_section(dynamic["sh_link"])["sh_offset"] + tag["d_val"]
                word = elf.elfclass // 8
                tag_offset = dynamic["sh_offset"] + index * 2 * word + (0 if elf.little_endian else word - 1)
    if rpath_offset is not None:
        # Read as bytes: the length must be exact, whatever the encoding of its paths.
        rpath = os.fsdecode(parse_cstring_from_stream(stream, rpath_offset))
    fatbin = elf.get_section_by_name(".nv_fatbin")
    code = set(_device_code(stream, fatbin["sh_offset"], fatbin["sh_size"])) if fatbin is not None else set()
    return ElfFile(
        path,
        tuple(needed),
        tuple(rpath.split(":")) if rpath else (),
        rpath_offset,
        tag_offset,
        machine_code=frozenset(arch for kind, arch in code if kind == _MACHINE_CODE),
        ptx=frozenset(arch for kind, arch in code if kind == _PTX),
    )


def _device_code(stream: BinaryIO, position: int, size: int) -> Iterator[tuple[int, str]]:
    def read(layout: struct.Struct, offset: int) -> tuple[int, ...]:
        stream.seek(offset)
        return layout.unpack(stream.read(layout.size).ljust(layout.size, b"\0"))

    end = min(position + size, os.fstat(stream.fileno()).st_size)
    while position + _CONTAINER.size <= end:
        magic, header_size, body_size = read(_CONTAINER, position)
        if magic != _MAGIC:  # padding
            position += 8
            continue
        position += max(header_size, _CONTAINER.size)
        body_end = min(position + body_size, end)
        while position + _ENTRY.size <= body_end:
            kind, header_size, payload_size, sm, flags = read(_ENTRY, position)
            yield kind, f"{sm}{''.join(suffix for flag, suffix in _SUFFIX_FLAGS.items() if flags & flag)}"
            position += max(header_size, _ENTRY.size) + payload_size
        position = body_end
