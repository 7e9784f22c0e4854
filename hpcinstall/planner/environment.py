"""Map components to what builds read: variables, search paths, links and RPATHs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress

from hpcinstall.components.catalog import catalog
from hpcinstall.components.layout import is_system_dir
from hpcinstall.components.model import Component
from hpcinstall.modules.model import split_path
from hpcinstall.planner.inputs import Options, Survey
from hpcinstall.planner.locations import data_dir, digest
from hpcinstall.planner.plan import BuildEnvironment, Feature
from hpcinstall.planner.table import Spellings, variable_table
from hpcinstall.source.model import Source


def build_environment(
    survey: Survey, options: Options, source: Source | None = None, features: Mapping[str, Feature] | None = None
) -> BuildEnvironment:
    """`source` and `features` are None where no project is known."""
    off = {*options.without, *(name for name, feature in (features or {}).items() if not feature.enabled)}
    components = {name: found for name, found in survey.stack.components.items() if name not in off}
    given = {**options.environment, **options.defined}
    variables, cmake_variables = _variables(components, given, survey.env)
    for demand, presets in variable_table().withheld_if_set.items():
        if demand in given or (source and demand in source.sets_variables):
            variables = {name: value for name, value in variables.items() if name not in presets}
            cmake_variables = {name: value for name, value in cmake_variables.items() if name not in presets}

    libraries = _libraries_to_put_forward(components, features)
    links = {name: file for found in libraries for name, file in found.missing_links.items()}
    links_prefix = f"{data_dir(survey.env)}/links/{digest(links)}" if links else None
    own_dirs = _not_system(folder for found in libraries for folder in found.library_dirs)
    link_dirs = own_dirs + ([f"{links_prefix}/lib"] if links else [])
    # The compiler's runtime comes first: a library's folder may hold an older libstdc++.
    runtimes = [folder for name, found in components.items() if name not in catalog() for folder in found.library_dirs]
    rpath = _not_system([*runtimes, *own_dirs, *survey.stack.runtime_dirs])

    prefixes = [*(found.root for found in libraries), *filter(None, [links_prefix]), *survey.stack.module_prefixes]
    additions = {
        "PATH": [f"{found.root}/bin" for found in libraries if found.programs],
        "CMAKE_PREFIX_PATH": prefixes,
        "CPATH": [folder for found in libraries for folder in found.include_dirs],
        "LIBRARY_PATH": link_dirs + [folder for found in libraries for folder in found.stub_dirs],
        "LD_RUN_PATH": rpath,  # for a link that CMake does not drive
    }
    for name, folders in additions.items():
        if first := _not_system(folders):
            variables[name] = ":".join(dict.fromkeys(first + split_path(survey.env.get(name))))

    return BuildEnvironment(
        variables=variables,
        cmake_variables=cmake_variables,
        users_toolchain=_users_toolchain({**survey.env, **given}, source),
        link_dirs=tuple(link_dirs),
        rpath=tuple(rpath),
        links_prefix=links_prefix,
        links=links,
    )


def _users_toolchain(variables: Mapping[str, str], source: Source | None) -> str | None:
    toolchain = variables.get("CMAKE_TOOLCHAIN_FILE")
    # One that `hpcinstall env` left in this shell is out of date, not the user's.
    if not toolchain or toolchain.startswith(data_dir(variables)):
        return None
    return os.path.normpath(os.path.join(source.root, source.subdir, toolchain)) if source else toolchain


def _libraries_to_put_forward(
    components: Mapping[str, Component], features: Mapping[str, Feature] | None
) -> list[Component]:
    """What the system has apart, as in /usr/local/cuda, comes last, and only if the project uses it."""
    libraries = {name: found for name, found in components.items() if name in catalog()}
    from_system = [
        found
        for name, found in libraries.items()
        if found.origin == "system" and not is_system_dir(found.root) and (features is None or name in features)
    ]
    return [found for found in libraries.values() if found.origin != "system"] + from_system


def _variables(
    components: Mapping[str, Component], given: Mapping[str, str], env: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Those of the environment, and CMake's. What the user gave wins in both, as either may beat the other."""
    environment, cmake = _spell(components)
    cxx = components.get("cxx")
    host_compiler = given.get("CMAKE_CUDA_HOST_COMPILER") or env.get("CUDAHOSTCXX")
    if cxx and cxx.vendor in variable_table().cuda_host_vendors and "arguments" not in cxx.programs:
        host_compiler = host_compiler or cxx.programs["compiler"]
    if "cuda" in components and host_compiler:
        environment["CUDAHOSTCXX"] = host_compiler
    return (
        {name: given.get(name, value) for name, value in environment.items()},
        {name: given.get(name, value) for name, value in cmake.items()},
    )


def _spell(components: Mapping[str, Component]) -> tuple[dict[str, str], dict[str, str]]:
    environment: dict[str, str] = {}
    cmake: dict[str, str] = {}
    for name, found in components.items():
        general = variable_table().components[name]
        for spellings in (general, general.vendors.get(found.vendor or "", Spellings())):
            environment.update(_fill({**spellings.both, **spellings.environment}, found))
            cmake.update(_fill({**spellings.both, **spellings.cmake}, found))
    return environment, cmake


def _fill(templates: Mapping[str, str], found: Component) -> dict[str, str]:
    """Leaves out a variable whose fact this installation lacks, such as an MPI with no Fortran wrapper."""
    facts = {
        "root": found.root,
        "include_dir": "".join(found.include_dirs[:1]),
        "library_dir": "".join(found.library_dirs[:1]),
        "libraries": ";".join(found.libraries),
        "last_library": "".join(found.libraries[-1:]),
        "command": " ".join(found.programs[part] for part in ("compiler", "arguments") if part in found.programs),
        **found.programs,
    }
    filled = {}
    for name, template in templates.items():
        with suppress(KeyError):
            filled[name] = template.format_map({key: fact for key, fact in facts.items() if fact})
    return filled


def _not_system(folders: Iterable[str]) -> list[str]:
    return [folder for folder in dict.fromkeys(folders) if not is_system_dir(folder)]
