"""Find every component in an environment."""

from __future__ import annotations

import os

from hpcinstall.components.catalog import catalog
from hpcinstall.components.compilers import compiler_table, find_compiler
from hpcinstall.components.cuda import find_cuda
from hpcinstall.components.libraries import find_library
from hpcinstall.components.model import Stack
from hpcinstall.components.providers import Surroundings
from hpcinstall.findings import Finding
from hpcinstall.modules.model import split_path

# Some sites keep LD_LIBRARY_PATH out of their modules, and Cray has one of its own.
_LIBRARY_PATHS = ("LD_LIBRARY_PATH", "CRAY_LD_LIBRARY_PATH", "LIBRARY_PATH")


def find_stack(around: Surroundings) -> Stack:
    found = {name: (find_cuda if name == "cuda" else find_library)(entry, around) for name, entry in catalog().items()}
    found.update({language: find_compiler(language, around) for language in compiler_table().variables})
    return Stack(
        components={name: component for name, component in found.items() if component},
        module_prefixes=_module_prefixes(around),
        runtime_dirs=_runtime_dirs(around),
        findings=tuple(
            Finding(
                "bad-root-variable",
                "warning",
                f"{variable} is set to {around.env[variable]}, which is no program here",
                f"unset {variable}, or load the module that has it",
            )
            for language, variable in compiler_table().variables.items()
            if around.env.get(variable, "").strip() and not found[language]
        ),
    )


def _module_prefixes(around: Surroundings) -> tuple[str, ...]:
    disk = around.disk
    prefixes = (prefix for module in reversed(around.modules) for prefix in around.module_provider(module).prefixes)
    return tuple(p for p in dict.fromkeys(prefixes) if disk.library_dirs(p) or disk.include_dirs(p))


def _runtime_dirs(around: Surroundings) -> tuple[str, ...]:
    searched = [entry for name in _LIBRARY_PATHS for entry in split_path(around.env.get(name))]
    # Some modules only name the folder, as in TACC_HDF5_LIB, and leave the rest to the user.
    named = (d for module in reversed(around.modules) for d in around.module_provider(module).directories)
    listed = around.not_system([*searched, *(d for d in named if os.path.basename(d) in ("lib", "lib64"))])
    # The driver must be the node's own, so a directory with a copy of it is never fixed in an RPATH.
    return tuple(d for d in listed if around.disk.names(d) and "libcuda.so.1" not in around.disk.names(d))
