"""Read a CMake project into a Source."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hpcinstall.source.cmake_needs import find_downloads, find_prerequisites
from hpcinstall.source.cmake_options import (
    fallbacks,
    find_options,
    off_by_default,
    trusted_defaults,
    with_relays_resolved,
)
from hpcinstall.source.cmake_uses import find_switches, find_toolkit_choices, find_uses, is_side_file
from hpcinstall.source.cmake_walk import CMakeWalk, Command
from hpcinstall.source.demands import find_demands, find_dropped_version, find_fixed_gpu_archs, find_submodule_demands
from hpcinstall.source.listing import Listing
from hpcinstall.source.model import Source
from hpcinstall.source.readings import Reading, Script, plain_name
from hpcinstall.source.vocabulary import vocabulary

_LANGUAGES = {"C": "c", "CXX": "cxx", "Fortran": "fortran"}
_READS_ENVIRONMENT = re.compile(r"\bENV[{ ](\w+)")
_IN_SOURCE = re.compile(r"\$\{(\w+_SOURCE_DIR|CMAKE_CURRENT_LIST_DIR)\}")
# After these keywords comes a place that is written to, or where a program is run that may write.
_DESTINATION_KEYWORDS = re.compile(r"DESTINATION|OUTPUT|OUTPUT_FILE|WORKING_DIRECTORY|\w*OUTPUT_(DIRECTORY|PATH)\w*")
_SINGLE_ARCH_OUTPUT = re.compile(
    r"^CUDA_(PTX|CUBIN|OPTIX)_COMPILATION$|^cuda_compile_(ptx|cubin)$|(^|\s)--?(ptx|cubin)\b"
)
_READING_COMMANDS = ("add_", "cuda_add_", "include", "target_include_directories", "target_sources", "file")
_READING_GIT_COMMANDS = {"rev-parse", "rev-list", "describe", "log"}  # as run for a version string
_WRITING_FILE_MODES = ("WRITE", "APPEND", "TOUCH", "MAKE_DIRECTORY", "REMOVE", "REMOVE_RECURSE", "RENAME", "DOWNLOAD")


def with_cmake_project(source: Source, top: str, listing: Listing) -> tuple[Source, list[Script], list[Reading]]:
    """Also the files that it runs, and the variables that they read."""
    walk = CMakeWalk(source.root, top, listing.cmake_files)
    commands = with_relays_resolved(list(walk.commands()))
    options = find_options(commands)
    uses = tuple(find_uses(commands))
    switches = list(find_switches(options, uses))
    choices = list(find_toolkit_choices(commands, switches))
    switches = [*(s for s in switches if all(s.variable != choice.variable for choice in choices)), *choices]
    project = next((c.arguments for c in commands if c.name == "project" and c.arguments), ())
    scripts = {script.file: script for script in (Script.of(file, listing) for file in walk.files)}
    own_last = sorted(scripts, key=vocabulary().is_side, reverse=True)
    find_modules = {name.lower(): file for file in own_last for name in re.findall(r"\bFind(\w+)\.cmake$", file)}
    if source.build_system == "cmake" or (source.build_system == "command" and not source.cmake_tops):
        name = plain_name(project[0] if project else None) or source.name
        source = replace(source, name=name, version=plain_name(_after("VERSION", project)))
    source = source.plus(
        cmake_tops=[os.path.relpath(top, source.root)],
        languages=[language for language in _languages(project) if language not in source.languages],
        uses=uses,
        switches=[switch for switch in switches if switch not in source.switches],
        demands=(
            *find_demands(commands),
            *find_fixed_gpu_archs(commands),
            *find_submodule_demands(commands, walk, source.root, listing.submodules),
        ),
        prerequisites=find_prerequisites(commands, {name: scripts[file].text for name, file in find_modules.items()}),
        downloads=find_downloads(commands, off_by_default(options)),
        options=options,
        option_defaults=trusted_defaults(options, commands),
        reads_environment=[name for script in scripts.values() for name in _READS_ENVIRONMENT.findall(script.text)],
        sets_variables=[c.arguments[0] for c in commands if c.name == "set" and c.arguments],
        find_modules=find_modules,
        dropped_by_cmake_4=find_dropped_version({file: script.text for file, script in scripts.items()}),
        writes_into_itself=any(map(_writes_into_source, commands)),
        reaches_outside=next((c.location for c in commands if _reaches_outside(c, source.root)), None),
        chooses_gpu_archs=any(map(_chooses_gpu_archs, commands)),
        needs_one_gpu_arch=any(map(_compiles_for_one_gpu, commands)),
        overrides_nvcc=any(map(_overrides_nvcc, commands)),
        needs_make=any(map(_needs_make, commands)),
    )
    sought = {c.arguments[0].lower() for c in commands if c.name == "find_package" and c.arguments}
    run = dict.fromkeys([*(c.file for c in commands), *(file for name, file in find_modules.items() if name in sought)])
    run_scripts = [scripts[file] for file in run if file in scripts]
    return source, run_scripts, list(_readings(commands, run_scripts, listing.relative(f"{top}/")))


def stands_alone(top: str, listing: Listing) -> bool:
    """Whether the CMake project of a Python package also installs something when no pip drives it."""
    commands = list(CMakeWalk(listing.root, top, listing.cmake_files).commands())
    own = [command for command in commands if not is_side_file(command)]
    for_python = re.compile(r"SKBUILD|^(pybind11|nanobind|python3?)_add_")
    is_for_python = any(for_python.search(" ".join((c.name, *c.arguments))) for c in own if not c.guards)
    return any(command.name == "install" for command in own) and not is_for_python


def _readings(commands: Sequence[Command], scripts: Sequence[Script], top: str) -> Iterator[Reading]:
    for command in commands:
        if command.arguments and (command.name.endswith("option") or "CACHE" in command.arguments):
            values = command.arguments[1 : command.arguments.index("CACHE")] if "CACHE" in command.arguments else ()
            yield Reading(command.arguments[0], "cmake", command.location, ";".join(values), is_declared=True)
    words = vocabulary()
    for command in fallbacks(commands):
        yield Reading(command.arguments[0], "cmake", command.location, ";".join(command.arguments[1:]))
    own = [script for script in scripts if not words.is_side(script.file.removeprefix(top))]
    has_computed_names = any("ENV{${" in script.text for script in own)
    named = "|".join(words.architectures)
    for script in own:
        for match, location, line in script.find(r"\bENV\{(\w+)\}"):
            yield Reading(match[1], "environment", location, line=line)
        for match, location, _ in script.find("|".join(words.switches)) if has_computed_names else ():
            yield Reading(match[0], "environment", location)
        for match, location, _ in script.find(r"\b(?:sm|compute)_\$\{(\w+)\}"):
            if f"DEFINED {match[1]}" in script.text:
                yield Reading(match[1], "cmake", location, default="70")  # its place shows that it is such a number
    for script in scripts:
        for match, location, _ in script.find(rf"(?:\$\{{|if ?\( ?(?:NOT )?(?:DEFINED )?)({named})[}} )]"):
            yield Reading(match[1], "cmake", location)
        for match, location, _ in script.find(rf"\bENV\{{({named})\}}"):
            yield Reading(match[1], "environment", location)


def _languages(project: Sequence[str]) -> tuple[str, ...]:
    """project(name) and project(name VERSION 1) mean C and C++."""
    names_none = "LANGUAGES" not in project and (len(project) == 1 or "VERSION" in project)
    named = ("C", "CXX") if names_none else project[1:]
    return tuple(short for name, short in _LANGUAGES.items() if name in named)


def _after(keyword: str, arguments: Sequence[str]) -> str | None:
    return next((value for key, value in zip(arguments, arguments[1:]) if key == keyword), None)


def _writes_into_source(command: Command) -> bool:
    name, arguments = command.name, command.arguments
    if name in ("install", "add_test") or not _READING_GIT_COMMANDS.isdisjoint(arguments):
        return False
    destinations = [value for key, value in zip(arguments, arguments[1:]) if _DESTINATION_KEYWORDS.fullmatch(key)]
    if name == "configure_file":
        destinations += arguments[1:2]
    elif name == "file" and arguments and arguments[0] in _WRITING_FILE_MODES:
        if re.match(r"[\w.]", "".join(arguments[1:2])):  # file() takes a relative path as one in the source
            return True
        destinations += arguments[1:3]
    elif name == "execute_process" or name.startswith("add_custom_"):
        # `cmake -E copy` and its kin write to their last argument.
        destinations += arguments[-1:] if "-E" in arguments else ()
    return any(map(_IN_SOURCE.match, destinations))


def _reaches_outside(command: Command, root: str) -> bool:
    """Whether it names a file above the root, as in add_subdirectory(../common)."""
    if not command.name.startswith(_READING_COMMANDS):
        return False
    paths = (re.sub(r"^\$\{(CMAKE_CURRENT_\w+|\w+_SOURCE)_DIR\}/", "", argument) for argument in command.arguments)
    places = (os.path.normpath(os.path.join(os.path.dirname(command.file), path)) for path in paths)
    # What is not there cannot be missed. A pattern or a variable may stand for anything in its folder.
    outside = (re.sub(r"[^/]*[$*?[].*", "", place) for place in places if place.partition("/")[0] == "..")
    return any(os.path.exists(os.path.join(root, place)) for place in outside)


def _chooses_gpu_archs(command: Command) -> bool:
    if command.name.startswith("cuda_"):
        return True
    setting = command.name in ("set", "set_property", "set_target_properties")
    return setting and any(argument.endswith("CUDA_ARCHITECTURES") for argument in command.arguments)


def _compiles_for_one_gpu(command: Command) -> bool:
    """nvcc refuses a second architecture when it writes a PTX or cubin file, so none may be forced on it."""
    return any(map(_SINGLE_ARCH_OUTPUT.search, (command.name, *command.arguments)))


def _overrides_nvcc(command: Command) -> bool:
    """CMake tries nvcc as soon as the language is enabled, before any target's own flags count."""
    is_for_the_trial = "CMAKE_CUDA_FLAGS" in command.arguments[:2] or "CUDA_NVCC_FLAGS" in command.arguments[:2]
    return is_for_the_trial and "allow-unsupported-compiler" in " ".join(command.arguments)


def _needs_make(command: Command) -> bool:
    """Ninja fails on $(MAKE), on an ExternalProject that does not list its by-products, and before 1.10 on Fortran."""
    if command.name in ("project", "enable_language"):
        return "Fortran" in command.arguments
    # The parser gives $(MAKE) as four tokens, unless it is quoted.
    uses_make_variable = command.name.startswith("add_custom_") and "$(" in "".join(command.arguments)
    return uses_make_variable or command.name == "externalproject_add"
