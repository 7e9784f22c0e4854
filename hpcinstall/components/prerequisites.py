"""Look for the files of packages that the catalog does not know, wherever CMake might."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Collection

from hpcinstall.components.layout import prefix_of
from hpcinstall.components.providers import SEARCH_PATHS, Surroundings
from hpcinstall.modules.model import split_path

_FOR_A_PACKAGE = ("", "*/", "cmake/*/", "*/cmake/", "*/cmake/*/")
_LIBRARY_DIRS = ("", "lib*/", "lib/*-linux-gnu*/")
_PLACES = {
    r".*[Cc]onfig\.cmake": [lib + folder for lib in (*_LIBRARY_DIRS, "share/") for folder in _FOR_A_PACKAGE],
    r".*\.pc": ["", *(f"{lib}pkgconfig/" for lib in (*_LIBRARY_DIRS, "share/"))],
    r"lib.*\.(\*|so.*|a)": [*_LIBRARY_DIRS, "lib*/*/"],
    r".*": ["", "include/", "include/*/", "include/*/*/"],
}


def absent_files(names: Collection[str], cmake: str | None, around: Surroundings) -> frozenset[str]:
    """It errs towards finding: CMake has the last word on what is found here."""
    if not names:
        return frozenset()
    variables = {**around.env, **around.given}
    values = [
        v for name, v in variables.items() if name in SEARCH_PATHS or re.search("_DIR|ROOT|_HOME|_PATH|_LIB", name)
    ]
    folders = [entry for value in values for entry in split_path(value.replace(";", ":")) if entry.startswith("/")]
    folders += [folder for provider in around.module_providers.values() for folder in provider.directories]
    folders += [os.path.dirname(os.path.realpath(cmake))] if cmake else []
    system = [around.usr, f"{around.usr}/local", *glob.glob(f"{glob.escape(os.path.dirname(around.usr))}/opt/*")]
    prefixes = [glob.escape(p) for p in dict.fromkeys([*map(prefix_of, folders), *folders, *system]) if p != "/"]

    def is_there(name: str) -> bool:
        places = next(places for pattern, places in _PLACES.items() if re.fullmatch(pattern, name))
        patterns = [f"{prefix}/{place}{name}" for prefix in prefixes for place in places]
        if package := re.fullmatch(r"(.*)Config\.cmake", name):  # CMake's own module for it may find it anywhere
            patterns = [*(f"{prefix}/share/cmake*/Modules/Find{package[1]}.cmake" for prefix in prefixes), *patterns]
            patterns += [
                f"{p}/lib/python*/site-packages/cmake/data/share/*/Modules/Find{package[1]}.cmake" for p in prefixes
            ]
        return any(next(glob.iglob(pattern), None) for pattern in patterns)

    return frozenset(name for name in names if not is_there(name))
