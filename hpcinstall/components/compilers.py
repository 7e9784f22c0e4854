"""Find the C, C++ and Fortran compilers, and the tools that drive them."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Optional

from hpcinstall.components.layout import prefix_of
from hpcinstall.components.model import BuildTools, Component
from hpcinstall.components.providers import Provider, Surroundings
from hpcinstall.modules.model import split_path
from hpcinstall.process import run, which
from hpcinstall.shipped_files import load_table


@dataclass(frozen=True)
class Family:
    vendor: str
    says: str
    programs: dict[str, tuple[str, ...]]
    only_beside: Optional[str] = None


@dataclass(frozen=True)
class CompilerTable:
    variables: dict[str, str]  # language -> the variable that names its compiler
    families: tuple[Family, ...]
    runtime_libraries: str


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
    for directories in _groups_of_bin_dirs(around):
        for family in compiler_table().families:
            fitting = [d for d in directories if not family.only_beside or around.disk.find([d], family.only_beside)]
            for name in family.programs[language]:
                if program := around.disk.find(fitting, name):
                    return _describe([program], around)
    return None


def find_build_tools(env: Mapping[str, str]) -> BuildTools:
    cmake = which("cmake", env) or which("cmake3", env)
    version = _version(run([cmake, "--version"], env).stdout) if cmake else None
    numbers = tuple(map(int, version.split("."))) if version else ()
    return BuildTools(cmake, numbers, which("ninja", env), which("make", env))


def _groups_of_bin_dirs(around: Surroundings) -> Iterator[list[str]]:
    latest_first = around.modules[::-1]
    yield from (list(around.not_system(m.gave.get("PATH", ()))) for m in latest_first if m.requested)
    yield list(around.not_system(d for module in latest_first for d in module.gave.get("PATH", ())))
    yield from ([directory] for directory in split_path(around.env.get("PATH")) if directory.startswith("/"))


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
    return provider.component(
        version=_version(re.sub(r"\(.*?\)", "", said)),  # the brackets hold the packager's version
        root=root,
        vendor=next((family.vendor for family in table.families if re.search(family.says, said)), None),
        library_dirs=tuple(d for d in own_dirs if around.disk.find_library(d, table.runtime_libraries)),
        programs={"compiler": command[0], **({"arguments": shlex.join(command[1:])} if command[1:] else {})},
    )


def _provider_of(bin_dir: str, around: Surroundings) -> Provider:
    for provider in map(around.module_provider, reversed(around.modules)):
        if os.path.normpath(bin_dir) in provider.directories:
            return provider
    return Provider("environment" if around.not_system([bin_dir]) else "system", (bin_dir,))


def _version(text: str) -> str | None:
    match = re.search(r"(?<=\s)\d+(\.\d+)+", text)
    return match[0] if match else None
