"""The compilers, against the toolkit and the project's C++ standard."""

from __future__ import annotations

import os
from collections.abc import Iterator

from hpcinstall.components.compilers import NVCC_FLAGS, compiler_table
from hpcinstall.components.model import Component, Problem, Swap
from hpcinstall.findings import Finding
from hpcinstall.planner.build import Build
from hpcinstall.planner.checks.compatibility import compatibility
from hpcinstall.source.model import Demand, DemandKind
from hpcinstall.versions import is_older, numbers

STANDARD_DEFINES: dict[DemandKind, str] = {"cxx_standard": "CMAKE_CXX_STANDARD", "cuda_standard": "CMAKE_CUDA_STANDARD"}
_LANGUAGE_NAMES = {"c": "C", "cxx": "C++", "fortran": "Fortran"}
_OVERRIDE = "allow-unsupported-compiler"


def check_compilers(build: Build) -> Iterator[Finding]:
    for language in build.source.languages if build.source else ():
        if language not in build.used:
            message = f"the project has {_LANGUAGE_NAMES[language]} code, and no such compiler was found"
            fix = "load its module: `module avail gcc` lists them"
            variable = compiler_table().variables[language]
            if named := build.survey.env.get(variable):
                message, fix = f"{message}\n{variable} names {named}", f"unset {variable}"
            yield Problem("dependency-not-found", "error", message, fix, swaps=() if named else (Swap("gcc"),))
    if (cxx := build.used.get("cxx")) and (demand := newest_standard(build, "cxx_standard")):
        yield from _cxx_standard(build, cxx, demand)
    if build.compiles_cuda:
        cuda = build.used["cuda"]
        if host := build.survey.stack.cuda_host:
            yield from _host_compiler(build, cuda, host)
        if demand := newest_standard(build, "cuda_standard"):
            yield from _cuda_standard(build, cuda, demand)


def newest_standard(build: Build, kind: DemandKind) -> Demand | None:
    """Only a place that is sure to be reached counts: many a project asks for what the compiler turns out to have."""
    demands = [demand for demand, is_sure in build.demands(kind) if is_sure]
    given = build.options.defined.get(STANDARD_DEFINES[kind], "")
    if given.isdecimal() and given != "98":
        demands.append(Demand(kind, given, f"-D {STANDARD_DEFINES[kind]}"))
    return max(demands, key=lambda demand: (int(demand.value), demand.strict), default=None)


def _host_compiler(build: Build, cuda: Component, host: Component) -> Iterator[Finding]:
    abilities, table = build.survey.abilities, compatibility()
    vendor = "ICX" if os.path.basename(host.programs["compiler"]) in ("icx", "icpx") else host.vendor or ""
    release = table.release(cuda.version)
    if abilities.host_config:
        newest, authority = abilities.newest_hosts.get(vendor), abilities.host_config
    elif release:
        newest, authority = release.hosts.get(vendor), f"CUDA {cuda.version}"
    else:
        yield Finding("not-checked", "note", f"CUDA {cuda.version} does not say which host compilers it takes")
        return
    (major,) = numbers(host.version)[:1] or (0,)
    if newest is None or major <= newest:
        return

    whence = f"{host.module} is loaded" if host.module else f"nvcc would call {host.programs['compiler']}"
    allows = f"allows {vendor} {newest} at most" if newest else f"refuses {vendor}"
    message = f"CUDA {cuda.version} cannot use {host.label} as its host compiler\n{authority} {allows}; {whence}"
    is_overridden = any(_OVERRIDE in build.variables.get(name, "") for name in NVCC_FLAGS)
    if is_overridden or (build.source and build.source.overrides_nvcc):
        yield Finding("host-compiler-unsupported", "note", f"{message}\nnvcc is told to try all the same")
    elif host.requested:
        fix = "name a compiler that it takes, or none: unset CUDAHOSTCXX NVCC_CCBIN, and drop any -ccbin"
        yield Finding("host-compiler-unsupported", "error", message, fix)
    else:
        newer_cuda = table.cuda_range(lambda row: row.hosts.get(vendor, 0) >= major)
        yield Problem(
            "host-compiler-unsupported",
            "error",
            message,
            f"load {vendor} {newest} or older, or a newer CUDA; or add -e CUDAHOSTCXX=PATH with such a compiler",
            swaps=(Swap(vendor.lower(), host.module, below=(newest + 1,)), Swap("cuda", cuda.module, *newer_cuda)),
            need=f"CUDA {cuda.version} " + (f"needs {vendor} {newest} or older" if newest else f"refuses {vendor}"),
        )


def _cxx_standard(build: Build, cxx: Component, demand: Demand) -> Iterator[Finding]:
    year = int(demand.value)
    answer = build.survey.abilities.cxx_standards.get(year)
    first = compatibility().standards.get(cxx.vendor or "", {}).get(year)
    is_early = bool(first and cxx.version and is_older(numbers(cxx.version), numbers(first)))
    if answer != "refused" and not is_early:
        return
    # A compiler that takes the flag has some of the standard, and that may be all that the project uses.
    has_some = answer in ("final", "draft")
    evidence = f"it refuses -std=c++{year}" if answer == "refused" else f"that came with {cxx.vendor} {first}"
    yield Problem(
        "compiler-too-old",
        "error" if demand.strict and not has_some else "warning",
        f"{cxx.label or cxx.source} has {'only a part of' if has_some else 'no'} C++{year}\n"
        f"{demand.location} asks for it, and {evidence}; the compiler is {cxx.programs['compiler']}",
        f"load {f'{cxx.vendor} {first} or newer' if first else 'a newer compiler'} (`module avail gcc` lists them)",
        swaps=(Swap((cxx.vendor or "gcc").lower(), cxx.module, at_least=numbers(first or cxx.version)),),
        need=f"the project needs a compiler with C++{year}",
    )


def _cuda_standard(build: Build, cuda: Component, demand: Demand) -> Iterator[Finding]:
    year, known = int(demand.value), build.survey.abilities.cuda_standards
    first = compatibility().standards["CUDA"].get(year)
    is_early = bool(first and cuda.version and is_older(numbers(cuda.version), numbers(first)))
    if year not in known if known else is_early:
        yield Problem(
            "compiler-too-old",
            "error" if demand.strict else "warning",
            f"the nvcc of CUDA {cuda.version} has no C++{year}\n{demand.location} asks for it",
            f"load {f'CUDA {first} or newer' if first else 'a newer CUDA'} (`module avail cuda` lists them)",
            swaps=(Swap("cuda", cuda.module, at_least=numbers(first or cuda.version)),),
            need=f"the project needs an nvcc with C++{year}",
        )
