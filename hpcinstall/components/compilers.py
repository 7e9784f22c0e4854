"""Find the C, C++ and Fortran compilers, and the tools that drive them."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Optional

from hpcinstall.components.layout import prefix_of
from hpcinstall.components.model import Component
from hpcinstall.components.providers import Provider, Surroundings
from hpcinstall.modules.model import LoadedModule, package_of, split_path
from hpcinstall.process import run, which
from hpcinstall.tables import load_table

NVCC_FLAGS = ("NVCC_PREPEND_FLAGS", "CUDAFLAGS", "CMAKE_CUDA_FLAGS", "CUDA_NVCC_FLAGS", "NVCC_APPEND_FLAGS")


@dataclass(frozen=True)
class Family:
    vendor: str
    says: str
    programs: dict[str, tuple[str, ...]]
    only_beside: Optional[str] = None
    wraps: bool = False
    mpi_wrappers: dict[str, str] = field(default_factory=dict)  # its program -> the wrapper that calls it


@dataclass(frozen=True)
class CompilerTable:
    variables: dict[str, str]  # language -> the variable that names its compiler
    families: tuple[Family, ...]
    module_names: dict[str, str]
    runtime_libraries: str
    cuda_host_vendors: tuple[str, ...]


@cache
def compiler_table() -> CompilerTable:
    return load_table("components/compilers.yaml", CompilerTable)


def find_compiler(language: str, around: Surroundings) -> Component | None:
    """The compiler that CC, CXX or FC names; else a module's; else the first on PATH.

    A module's comes before PATH because it often has `gcc` and no `cc`, and CMake would take /usr/bin/cc.
    """
    variable = compiler_table().variables[language]
    if named := around.env.get(variable, "").strip():
        return _named_compiler(named, around)
    families = compiler_table().families
    of_all_modules = _bin_dirs(around.modules, around)
    wrappers = _first_program([f for f in families if f.wraps], language, of_all_modules, around)
    others = (_first_program(families, language, group, around) for group in _groups_of_bin_dirs(around))
    program = wrappers or next(filter(None, others), None)
    return _describe([program], around) if program else None


def find_cuda_host(cxx: Component | None, around: Surroundings) -> Component | None:
    """The compiler that nvcc will call. `requested` tells whether the user named it."""
    variables = {**around.env, **around.given}
    flags = " ".join(variables.get(name, "") for name in NVCC_FLAGS)
    in_flags = re.findall(r"(?:-ccbin|--compiler-bindir)[ =](\S+)", flags)[-1:]
    names = [
        *in_flags,
        around.given.get("CMAKE_CUDA_HOST_COMPILER"),
        *map(variables.get, ("CUDAHOSTCXX", "NVCC_CCBIN")),
    ]
    if named := next(filter(None, names), None):
        found = _named_compiler(f"{named}/g++" if os.path.isdir(named) else named, around)
        return replace(found, requested=True) if found else None
    if not (cxx and cxx.vendor in compiler_table().cuda_host_vendors and "arguments" not in cxx.programs):
        cxx = _named_compiler("g++", around)
    return replace(cxx, requested=False) if cxx else None


def mpi_wrappers_for(mpi: Component, compilers: Mapping[str, Component], around: Surroundings) -> dict[str, str]:
    """An MPI's wrappers, with those that fit these compilers in place of its usual ones."""
    programs = dict(mpi.programs)
    for language, compiler in compilers.items():
        path = compiler.programs["compiler"]
        own = (family.mpi_wrappers.get(os.path.basename(path)) for family in compiler_table().families)
        if "wrapper" in compiler.traits and mpi.vendor == f"{compiler.traits['wrapper']} MPICH":
            programs[language] = path
        elif (name := next(filter(None, own), None)) and (wrapper := around.disk.find([f"{mpi.root}/bin"], name)):
            programs[language] = wrapper
    return programs


def is_compiler_module(module: LoadedModule) -> bool:
    names = compiler_table().module_names
    patterns = (names.get(family.vendor.lower()) for family in compiler_table().families)
    return any(re.fullmatch(pattern, package_of(module.name), re.I) for pattern in filter(None, patterns))


def _first_program(
    families: Sequence[Family], language: str, directories: Sequence[str], around: Surroundings
) -> str | None:
    for family in families:
        fitting = [d for d in directories if not family.only_beside or around.disk.find([d], family.only_beside)]
        for name in family.programs[language]:
            if program := around.disk.find(fitting, name):
                return program
    return None


def _groups_of_bin_dirs(around: Surroundings) -> Iterator[Sequence[str]]:
    requested = [module for module in around.modules if module.requested]
    yield from (_bin_dirs([module], around) for module in sorted(requested, key=is_compiler_module)[::-1])
    yield _bin_dirs(around.modules, around)
    yield from ([directory] for directory in split_path(around.env.get("PATH")) if directory.startswith("/"))


def _bin_dirs(modules: Sequence[LoadedModule], around: Surroundings) -> Sequence[str]:
    return around.not_system(directory for module in reversed(modules) for directory in module.gave.get("PATH", ()))


def _named_compiler(value: str, around: Surroundings) -> Component | None:
    # As for CMake, the value is a program, or a program and its arguments: "ccache gcc".
    name, *arguments = [value] if which(value, around.env) else value.split()
    program = which(name, around.env)
    return _describe([program, *arguments], around) if program else None


def _describe(command: list[str], around: Surroundings) -> Component:
    table = compiler_table()
    bin_dir = os.path.dirname(command[0])
    root = prefix_of(bin_dir)
    provider = _provider_of(bin_dir, around)
    said = run([*command, "--version"], {**around.env, "LC_ALL": "C"}).stdout
    own_dirs = around.disk.library_dirs(root) if provider.origin != "system" else []
    wrappers = (f.vendor for f in table.families if f.wraps and around.disk.find([bin_dir], f.only_beside or ""))
    wrapper = next(wrappers, None)
    return provider.component(
        version=_version(re.sub(r"\(.*?\)", "", said)),  # the brackets hold the packager's version
        root=root,
        vendor=next((family.vendor for family in table.families if re.search(family.says, said)), None),
        library_dirs=tuple(d for d in own_dirs if around.disk.find_library(d, table.runtime_libraries)),
        programs={"compiler": command[0], **({"arguments": shlex.join(command[1:])} if command[1:] else {})},
        traits={"wrapper": wrapper} if wrapper else {},
    )


def _provider_of(bin_dir: str, around: Surroundings) -> Provider:
    for provider in around.module_providers.values():
        if os.path.normpath(bin_dir) in provider.directories:
            return provider
    if prefix_of(bin_dir) in around.python_prefixes:
        return Provider("python", (bin_dir,))
    return Provider("environment" if around.not_system([bin_dir]) else "system", (bin_dir,))


def _version(text: str) -> str | None:
    match = re.search(r"(?<=\s)\d+(\.\d+)+", text)
    return match[0] if match else None
