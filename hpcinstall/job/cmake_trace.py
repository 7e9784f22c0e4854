"""What a configure searched for, from CMake's trace. The cache has the results, but not the files that were sought."""

from __future__ import annotations

import glob
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from hpcinstall.components.layout import is_stub_dir, is_system_dir

_SEARCH = re.compile(r'"cmd":"find_(library|path|file)"', re.IGNORECASE)
_KEYWORD = re.compile(r"HINTS|PATHS|PATH_SUFFIXES|DOC|REQUIRED|NO_\w+|NAMES_PER_DIR|ENV|VALIDATOR")


@dataclass(frozen=True)
class Search:
    command: str
    variable: str
    names: tuple[str, ...]
    folders: tuple[str, ...] = ()  # that it was told to look in

    @property
    def is_for_library(self) -> bool:
        return self.command == "find_library"

    def versioned_file(self, name: str) -> str | None:
        """A lone libNAME.so.1, which CMake passes over. The system's are for running, and come with no headers."""
        folders = [f"{folder}{below}" for folder in self.folders for below in ("", "/lib", "/lib64")]
        patterns = (
            glob.escape(f"{folder}/lib{name}.so.") + "[0-9]*" for folder in folders if not is_system_dir(folder)
        )
        return next((min(files) for pattern in patterns if (files := glob.glob(pattern))), None)

    def stub(self, name: str) -> str | None:
        """The toolkit's stand-in for a library of the driver, which a node may lack or have only as libNAME.so.1."""
        files = (f"{folder}/lib{name}.so" for folder in self.folders if is_stub_dir(folder))
        return next(filter(os.path.isfile, files), None)


def read_searches(trace: Path, env: Mapping[str, str]) -> Iterator[Search]:
    """There is no trace before CMake 3.17."""
    usual = [f for name in ("CMAKE_PREFIX_PATH", "LIBRARY_PATH", "PREFIX") for f in env.get(name, "").split(":") if f]
    with suppress(FileNotFoundError), trace.open(encoding="utf-8", errors="replace") as lines:
        for line in filter(_SEARCH.search, lines):
            call = json.loads(line)
            variable, *rest = [item for argument in call["args"] for item in argument.split(";") if item] or [""]
            names = rest[rest.index("NAMES") + 1 :] if "NAMES" in rest else rest[:1]
            named = tuple(takewhile(lambda word: not _KEYWORD.fullmatch(word), names))
            yield Search(call["cmd"].lower(), variable, named, (*filter(os.path.isabs, rest), *usual))
