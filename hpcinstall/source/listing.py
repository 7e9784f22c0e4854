"""One pass over a source tree's file names."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from hpcinstall.files import is_output_folder, read_text

_COMPILED = re.compile(r"\.(c|cc|cpp|cxx|cu|hip|f|f90)$", re.IGNORECASE)


@dataclass(frozen=True)
class Listing:
    cmake_files: Sequence[str]
    submodules: Sequence[str]  # absolute paths, from every .gitmodules
    compiled_files: int


def list_tree(root: str) -> Listing:
    cmake_files: list[str] = []
    submodules: list[str] = []
    compiled = 0
    for folder, subfolders, names in os.walk(root):
        if folder != root and is_output_folder(names):
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        cmake_files += (f"{folder}/{n}" for n in sorted(names) if n == "CMakeLists.txt" or n.endswith(".cmake"))
        compiled += sum(map(bool, map(_COMPILED.search, names)))
        if ".gitmodules" in names:
            paths = re.findall(r'^\s*path\s*=\s*"?(.+?)"?\s*$', read_text(f"{folder}/.gitmodules"), re.MULTILINE)
            submodules += (os.path.normpath(f"{folder}/{path}") for path in paths)
    return Listing(cmake_files, submodules, compiled)


def is_empty(folder: str) -> bool:
    """Also if it is absent, or is a submodule whose checkout was cut short."""
    return not (os.path.isdir(folder) and set(os.listdir(folder)) - {".git"})
