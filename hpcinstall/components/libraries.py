"""Find a library of the catalog: its file and its header, both from one provider."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from hpcinstall.components.catalog import CatalogEntry, Flavour
from hpcinstall.components.layout import Disk, prefix_of
from hpcinstall.components.model import Component
from hpcinstall.components.providers import Provider, Surroundings
from hpcinstall.files import read_text


def find_library(entry: CatalogEntry, around: Surroundings) -> Component | None:
    for provider in around.providers(entry):
        for flavour in entry.flavours:
            for library in _library_files(provider, flavour.library, around.disk):
                if component := _describe(library, flavour, entry, provider, around):
                    return component
    return None


def header_version(text: str, macros: Sequence[str]) -> str | None:
    """The numbers that these macros are defined as, joined with dots."""
    matches = [re.search(rf"^\s*#\s*define\s+{macro}\b[^\d\n]*(\d+(?:\.\d+)*)", text, re.MULTILINE) for macro in macros]
    return ".".join(match[1] for match in matches if match) if matches and matches[0] else None


def _library_files(provider: Provider, pattern: str, disk: Disk) -> Iterable[str]:
    usual = (folder for prefix in provider.prefixes for folder in disk.library_dirs(prefix))
    for folder in dict.fromkeys((*provider.directories, *usual)):
        if library := disk.find_library(folder, pattern):
            yield library


def _describe(
    library: str, flavour: Flavour, entry: CatalogEntry, provider: Provider, around: Surroundings
) -> Component | None:
    disk = around.disk
    root = prefix_of(os.path.dirname(library))
    places = [folder for prefix in (root, *provider.prefixes) for folder in disk.include_dirs(prefix)]
    places += provider.directories
    header = disk.find(places, flavour.header) if flavour.header else None
    if flavour.header and not header:
        return None

    beside_header = [os.path.dirname(header)] if header else places
    candidates = (disk.find(beside_header, name) for name in flavour.version_headers)
    version_header = next(filter(None, candidates), header)
    version = header_version(read_text(version_header), flavour.version_macros) if version_header else None
    if flavour.told_by_version and not version:
        return None

    libraries = [library]
    if flavour.companion:
        providers = (provider, *around.providers(entry))
        companions = (file for other in providers for file in _library_files(other, flavour.companion, disk))
        libraries += filter(None, [next(companions, None)])

    any_header = header or version_header
    bin_dirs = [f"{around.usr if provider.origin == 'system' else root}/bin"]
    programs = {role: [disk.find(bin_dirs, name) for name in names] for role, names in entry.programs.items()}
    return provider.component(
        version=version or _version_in_file_name(library),
        root=root,
        vendor=flavour.vendor,
        include_dirs=(os.path.dirname(any_header),) if any_header else tuple(disk.include_dirs(root)[:1]),
        library_dirs=tuple(dict.fromkeys(map(os.path.dirname, libraries))),
        libraries=tuple(libraries),
        programs={role: next(filter(None, paths)) for role, paths in programs.items() if any(paths)},
        missing_links=_missing_links(library, flavour, disk),
    )


def _version_in_file_name(library: str) -> str | None:
    """From libx.so.3.11.0 or libx-r0.3.7.so. A lone number is the interface's version, not the release's."""
    match = re.search(r"\d+(\.\d+)+", os.path.basename(os.path.realpath(library)))
    return match[0] if match else None


def _missing_links(library: str, flavour: Flavour, disk: Disk) -> dict[str, str]:
    """Without these names, -lnccl fails beside a lone libnccl.so.2, and -llapack takes the system's copy."""
    folder, name = os.path.split(library)
    own = name.partition(".")[0].removeprefix("lib").removesuffix("_static")
    links = {} if name.endswith(".a") else {f"lib{stem}.so": library for stem in (own, *flavour.also_serves)}
    for form in ("lib{}.a", "pkgconfig/{}.pc"):
        if file := disk.find([folder], form.format(own)):
            links.update({form.format(stem): file for stem in flavour.also_serves})
    return {link: file for link, file in links.items() if not disk.find([folder], link)}
