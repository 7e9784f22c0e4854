"""Mend the RPATHs of staged files, wherever the project put its own libraries and whatever RPATH it set."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from hpcinstall.files import is_within
from hpcinstall.verify.elf import ElfFile, read_elf
from hpcinstall.verify.staged import staged_files, staged_prefix

_ROOM = "/hpcinstall-room-"  # from toolchain.cmake


def mend_rpaths(staging: Path, prefix: Path, dropped: Sequence[str]) -> None:
    files = staged_files(staged_prefix(staging, prefix))
    own: dict[str, list[Path]] = {}
    for file in files:
        own.setdefault(file.name, []).append(file.parent)
    for elf in filter(None, map(read_elf, files)):
        if elf.rpath_offset is not None:
            _write(elf, ":".join(_mended(elf, own, dropped)))


def _mended(elf: ElfFile, own: Mapping[str, Sequence[Path]], dropped: Sequence[str]) -> list[str]:
    def is_sound(folder: str) -> bool:
        if not folder.startswith("/"):
            return folder.startswith(("$ORIGIN", "${ORIGIN}"))  # any other is searched from the current directory
        is_temporary = folder.startswith(_ROOM) or any(is_within(folder, place) for place in dropped)
        return not is_temporary and "stubs" not in folder.split("/")

    kept = list(filter(is_sound, elf.rpath))
    first: list[str] = []
    last: list[str] = []
    for name in filter(own.__contains__, elf.needed):
        nearest = min((os.path.relpath(folder, elf.path.parent) for folder in own[name]), key=len)
        entry = "$ORIGIN" if nearest == "." else f"$ORIGIN/{nearest}"
        # Last where it can be: a shared prefix such as ~/.local may hold old copies of the modules' libraries.
        has_rival = any(os.path.exists(f"{folder}/{name}") for folder in kept if folder.startswith("/"))
        (first if has_rival else last).append(entry)
    return list(dict.fromkeys([*first, *kept, *last]))


def _write(elf: ElfFile, rpath: str) -> None:
    """In place, so it must fit. If it does not, the file stays as it is and verify judges it."""
    old, new = os.fsencode(":".join(elf.rpath)), os.fsencode(rpath)
    if elf.rpath_offset is None or new == old or len(new) > len(old):
        return
    mode = elf.path.stat().st_mode
    elf.path.chmod(mode | 0o200)
    with elf.path.open("r+b") as file:
        file.seek(elf.rpath_offset)
        # The old string's end is left, since the linker may have let a symbol's name share it.
        file.write(new + b"\0")
    elf.path.chmod(mode)
