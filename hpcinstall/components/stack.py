"""Find every component in an environment."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from dataclasses import replace

from hpcinstall.components.catalog import catalog
from hpcinstall.components.compilers import compiler_table, find_compiler, find_cuda_host, mpi_wrappers_for
from hpcinstall.components.conda import check_conda
from hpcinstall.components.cuda import find_cuda
from hpcinstall.components.hollow_modules import check_hollow_modules
from hpcinstall.components.libraries import find_library
from hpcinstall.components.model import Component, Search, Stack
from hpcinstall.components.providers import Surroundings
from hpcinstall.components.root_variables import check_root_variables
from hpcinstall.modules.model import split_path

# Some sites keep LD_LIBRARY_PATH out of their modules, and Cray has one of its own.
_LIBRARY_PATHS = ("LD_LIBRARY_PATH", "CRAY_LD_LIBRARY_PATH", "LIBRARY_PATH", "LD_RUN_PATH")
_SYSTEM_RUNTIME = r"c|stdc\+\+|gcc_s"


def find_stack(around: Surroundings, read_by_project: Collection[str] = ()) -> Stack:
    searches = {name: (find_cuda if name == "cuda" else find_library)(e, around) for name, e in catalog().items()}
    components = {name: search.candidates[0] for name, search in searches.items() if search.candidates}
    compilers = {name: found for name in compiler_table().variables if (found := find_compiler(name, around))}
    components.update(compilers)
    if mpi := components.get("mpi"):
        components["mpi"] = replace(mpi, programs=mpi_wrappers_for(mpi, compilers, around))
        searches["mpi"] = replace(searches["mpi"], candidates=(components["mpi"], *searches["mpi"].candidates[1:]))
    prefixes = _module_prefixes(around)
    return Stack(
        components=components,
        searches={name: _with_hints(name, search, components.get("cuda"), around) for name, search in searches.items()},
        cuda_host=find_cuda_host(compilers.get("cxx"), around) if "cuda" in components else None,
        module_prefixes=prefixes,
        runtime_dirs=_runtime_dirs(prefixes, around),
        problems=(
            *check_hollow_modules(components, around),
            *check_root_variables(components, read_by_project, around),
            *check_conda(components, around),
        ),
    )


def _with_hints(name: str, search: Search, cuda: Component | None, around: Surroundings) -> Search:
    """A site may keep the HPC SDK's own copy off its paths on purpose, so it is only pointed out."""
    if search.candidates or not cuda:
        return search
    patterns = (pattern.format(version=cuda.version) for pattern in catalog()[name].beside_toolkit)
    places = [path for pattern in patterns for path in around.disk.glob(cuda.root, pattern)][:1]
    hints = (f"no module names the copy beside the toolkit; -e {name.upper()}_ROOT={path} takes it" for path in places)
    return replace(search, near_misses=(*hints, *search.near_misses))


def _module_prefixes(around: Surroundings) -> tuple[str, ...]:
    disk = around.disk
    prefixes = dict.fromkeys(prefix for provider in around.module_providers.values() for prefix in provider.prefixes)
    return tuple(p for p in prefixes if disk.library_dirs(p) or disk.include_dirs(p) or disk.glob(p, "share/cmake*"))


def _runtime_dirs(module_prefixes: Sequence[str], around: Surroundings) -> tuple[str, ...]:
    disk = around.disk
    searched = [entry for name in _LIBRARY_PATHS for entry in split_path(around.env.get(name))]
    # Some modules only name the folder, as in TACC_HDF5_LIB, and leave the rest to the user.
    directories = (folder for provider in around.module_providers.values() for folder in provider.directories)
    named = [folder for folder in directories if os.path.basename(folder) in ("lib", "lib64")]
    # Others name only the prefix. One that brings a runtime of its own, as conda's do, would hide the compiler's.
    implied = [folder for prefix in module_prefixes for folder in disk.library_dirs(prefix) if disk.libraries(folder)]
    implied = [folder for folder in implied if not disk.find_library(folder, _SYSTEM_RUNTIME)]
    folders: dict[str, str] = {}  # lib64 is often a link to lib
    for folder in around.not_system([*searched, *named, *implied]):
        folders.setdefault(os.path.realpath(folder), folder)
    # The driver must be the node's own, so a directory with a copy of it is never fixed in an RPATH.
    return tuple(
        folder for folder in folders.values() if disk.names(folder) and "libcuda.so.1" not in disk.names(folder)
    )
