"""How installations are laid out below their prefix, read with few file operations."""

from __future__ import annotations

import os
import platform
import re
from collections.abc import Iterable

_TRIPLET = f"{platform.machine()}-linux-gnu"
_CUDA_TARGETS = (f"targets/{platform.machine()}-linux", "targets/sbsa-linux")
_LIBRARY_FOLDERS = (
    *("lib64", "lib", f"lib/{_TRIPLET}", "lib/intel64", "lib/intel64_lin", "lib/release"),
    *(f"{target}/lib" for target in _CUDA_TARGETS),
)
_INCLUDE_FOLDERS = ("include", f"include/{_TRIPLET}", *(f"{target}/include" for target in _CUDA_TARGETS))
_BELOW_PREFIX = re.compile(
    r"(/targets/[^/]+)?/(s?bin|include|lib|lib64)(/(stubs|pkgconfig|release|intel64\w*|\w+-linux-gnu))?$"
)
_SYSTEM_PREFIXES = ("/", "/usr")


def prefix_of(directory: str) -> str:
    """/sw/x for /sw/x/lib64 and its like; any other directory is its own prefix."""
    return _BELOW_PREFIX.sub("", directory) or "/"


def is_system_dir(directory: str) -> bool:
    """Whether compilers and the loader search there unasked. To name such a place would put it too early."""
    return prefix_of(directory) in _SYSTEM_PREFIXES


def is_stub_dir(directory: str) -> bool:
    return "stubs" in directory.split("/")


class Disk:
    """Directory listings, each read once: on Lustre and NFS every file operation is slow."""

    def __init__(self) -> None:
        self._listings: dict[str, frozenset[str]] = {}

    def names(self, directory: str) -> frozenset[str]:
        if directory not in self._listings:
            try:
                self._listings[directory] = frozenset(os.listdir(directory))
            except OSError:
                self._listings[directory] = frozenset()
        return self._listings[directory]

    def library_dirs(self, prefix: str) -> list[str]:
        return self._folders(prefix, _LIBRARY_FOLDERS)

    def include_dirs(self, prefix: str) -> list[str]:
        return self._folders(prefix, _INCLUDE_FOLDERS)

    def find(self, directories: Iterable[str], name: str) -> str | None:
        """The path of the first file of that name. A dangling link is no file."""
        for directory in directories:
            path = os.path.join(directory, name)
            if name.partition("/")[0] in self.names(directory) and os.path.isfile(path):
                return path
        return None

    def find_library(self, directory: str, pattern: str) -> str | None:
        """libNAME.so, else libNAME.so.N, else a static library."""
        names = [name for name in self.names(directory) if name.startswith("lib")]
        for ending in (r"\.so", r"\.so(\.\d+)+", r"(_static)?\.a"):
            wanted = re.compile(f"lib(?:{pattern}){ending}")
            for name in sorted(filter(wanted.fullmatch, names), key=lambda name: (len(name), name)):
                if path := self.find([directory], name):
                    return path
        return None

    def _folders(self, prefix: str, folders: Iterable[str]) -> list[str]:
        paths = (os.path.join(prefix, folder) for folder in folders if folder.partition("/")[0] in self.names(prefix))
        return [path for path in paths if self.names(path)]
