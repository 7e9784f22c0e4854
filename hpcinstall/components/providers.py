"""Where to look for a component, best first. Names and variables only suggest; files decide."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hpcinstall.components.catalog import CatalogEntry
from hpcinstall.components.layout import Disk, is_stub_dir, is_system_dir, prefix_of
from hpcinstall.components.model import Component, Origin
from hpcinstall.modules.model import LoadedModule, split_path

SEARCH_PATHS = (
    *("PATH", "CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "PKG_CONFIG_PATH"),
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"),
)
_NAMES_A_COMPILER = re.compile(r"CXX$|_COMPILER$")


@dataclass(frozen=True)
class Provider:
    """A module, a variable or the system, with the directories that it points to."""

    origin: Origin
    directories: tuple[str, ...]
    module: str | None = None
    requested: bool = False

    @property
    def prefixes(self) -> list[str]:
        return list(dict.fromkeys(map(prefix_of, self.directories)))

    def component(self, **facts: Any) -> Component:
        return Component(origin=self.origin, module=self.module, requested=self.requested, **facts)


@dataclass(frozen=True)
class Surroundings:
    """Everything that a search for components may look at."""

    env: Mapping[str, str]
    modules: Sequence[LoadedModule] = ()
    given: Mapping[str, str] = field(default_factory=dict)  # -D and -e, which beat the modules
    usr: str = "/usr"
    disk: Disk = field(default_factory=Disk)

    def providers(self, entry: CatalogEntry) -> Iterator[Provider]:
        yield Provider("environment", self._named_in(self.given, entry.words), requested=True)

        def rank(module: LoadedModule) -> tuple[bool, bool]:
            # A cudnn module beats the cuDNN inside a cuda module. Among equals, the last loaded wins.
            return not _mentions(module.name.partition("/")[0], entry.words), not module.requested

        latest_first = self.modules[::-1]
        yield from map(self.module_provider, sorted(latest_first, key=rank))

        yield Provider("environment", self._named_in(self.env, entry.words))
        for directory in self.not_system(d for name in SEARCH_PATHS for d in split_path(self.env.get(name))):
            yield Provider("environment", (directory,))

        kept_apart = (sorted(glob.glob(os.path.normpath(f"{self.usr}/{p}"))) for p in entry.system_prefixes)
        for prefix in (*(path for paths in kept_apart for path in paths), f"{self.usr}/local", self.usr):
            yield Provider("system", (prefix,))

    def module_provider(self, module: LoadedModule) -> Provider:
        directories = self.not_system(entry for entries in module.gave.values() for entry in entries)
        return Provider("module", directories, module.name, module.requested)

    def not_system(self, entries: Iterable[str]) -> tuple[str, ...]:
        """The entries that are paths, cleaned. A module that adds /usr/lib does not own what is there."""
        paths = (os.path.normpath(entry) for entry in entries if entry.startswith("/"))
        system = (self.usr, f"{self.usr}/local")
        kept = (path for path in paths if not (is_system_dir(path) or prefix_of(path) in system or is_stub_dir(path)))
        return tuple(dict.fromkeys(kept))

    def _named_in(self, variables: Mapping[str, str], words: Sequence[str]) -> tuple[str, ...]:
        # The compiler that a user names says more than a root variable, which is often a leftover.
        names = sorted((n for n in variables if _mentions(n, words)), key=lambda n: not _NAMES_A_COMPILER.search(n))
        paths = (path for name in names for path in re.split("[:;]", variables[name]) if path.startswith("/"))
        return self.not_system(os.path.dirname(path) if _is_installed_file(path) else path for path in paths)


def _mentions(name: str, words: Sequence[str]) -> bool:
    name = name.lower().replace("compil", "")  # which holds "mpi"
    return any(word in name for word in words)


def _is_installed_file(path: str) -> bool:
    """Whether a value names a program or library, in place of a directory."""
    folder = os.path.dirname(path)
    return prefix_of(folder) != folder and os.path.isfile(path)
