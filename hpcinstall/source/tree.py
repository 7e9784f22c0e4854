"""Read a source tree into a Source."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from hpcinstall.files import is_within, read_text
from hpcinstall.findings import refusal
from hpcinstall.source.cmake_uses import find_settings, find_switches, find_uses, is_side_file
from hpcinstall.source.cmake_walk import CMakeWalk, Command
from hpcinstall.source.demands import find_demands, find_dropped_version, find_fixed_gpu_archs, find_submodule_demands
from hpcinstall.source.listing import Listing, list_tree
from hpcinstall.source.model import Source, cmake_truth
from hpcinstall.source.setup_script import with_setup_script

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


def read_source(path: str, subdir: str = ".") -> Source:
    root = os.path.abspath(path)
    top = os.path.normpath(os.path.join(root, subdir))
    _check_is_project(path, root, top)
    listing = list_tree(root)
    source = Source(
        root=root,
        subdir=os.path.relpath(top, root),
        name=re.sub(r"[^\w.+-]+", "-", os.path.basename(root), flags=re.A),
        compiled_files=listing.compiled_files,
        is_git_checkout=os.path.exists(f"{root}/.git"),
    )
    if os.path.isfile(f"{top}/CMakeLists.txt"):
        return _with_cmake_project(source, top, listing)
    return with_setup_script(source, top, listing)


def _with_cmake_project(source: Source, top: str, listing: Listing) -> Source:
    walk = CMakeWalk(source.root, top, listing.cmake_files)
    commands = list(walk.commands())
    options = _options(commands)
    uses = tuple(find_uses(commands))
    project = next((c.arguments for c in commands if c.name == "project" and c.arguments), ())
    texts = {os.path.relpath(file, source.root): read_text(file) for file in walk.files}
    return replace(
        source,
        name=_plain(project[0] if project else None) or source.name,
        version=_plain(_after("VERSION", project)),
        languages=_languages(project),
        uses=uses,
        switches=tuple(find_switches(options, uses)),
        settings=tuple(find_settings(commands)),
        demands=(
            *find_demands(commands),
            *find_fixed_gpu_archs(commands),
            *find_submodule_demands(commands, walk, source.root, listing.submodules),
        ),
        options=frozenset(options),
        option_defaults=_defaults(options, commands),
        reads_environment=frozenset(name for text in texts.values() for name in _READS_ENVIRONMENT.findall(text)),
        sets_variables=frozenset(c.arguments[0] for c in commands if c.name == "set" and c.arguments),
        find_modules=frozenset(name.lower() for file in texts for name in re.findall(r"\bFind(\w+)\.cmake$", file)),
        dropped_by_cmake_4=find_dropped_version(texts),
        writes_into_itself=any(map(_writes_into_source, commands)),
        reaches_outside=next((command.location for command in commands if _reaches_outside(command)), None),
        chooses_gpu_archs=any(map(_chooses_gpu_archs, commands)) and not any(map(_compiles_for_one_gpu, commands)),
        overrides_nvcc=any(map(_overrides_nvcc, commands)),
        needs_make=any(map(_needs_make, commands)),
    )


def _check_is_project(typed: str, root: str, top: str) -> None:
    if not os.path.isdir(root):
        problem = "is not a directory" if os.path.exists(root) else "does not exist"
        raise refusal(
            "source-missing",
            f"the source {typed} {problem}",
            "give the directory that holds the project's CMakeLists.txt",
        )
    if not is_within(top, root):
        raise refusal("source-missing", f"{top} is outside the source {root}", "give --source-subdir a folder in it")
    if {"CMakeLists.txt", "setup.py"} & set(os.listdir(top) if os.path.isdir(top) else ()):
        return
    below = sorted(name for name in os.listdir(root) if os.path.isfile(f"{root}/{name}/CMakeLists.txt"))
    raise refusal(
        "unsupported-source",
        f"{top} has no CMakeLists.txt, and hpcinstall builds only CMake projects",
        f"add --source-subdir {shlex.quote(below[0])}" if below else "give the directory of the top CMakeLists.txt",
    )


def _plain(text: str | None) -> str | None:
    """The text if it can be a folder's name as it is."""
    return text if text and re.fullmatch(r"\w[\w.+-]{0,63}", text, re.ASCII) else None


def _languages(project: Sequence[str]) -> tuple[str, ...]:
    """project(name) and project(name VERSION 1) mean C and C++."""
    names_none = "LANGUAGES" not in project and (len(project) == 1 or "VERSION" in project)
    named = ("C", "CXX") if names_none else project[1:]
    return tuple(short for name, short in _LANGUAGES.items() if name in named)


def _after(keyword: str, arguments: Sequence[str]) -> str | None:
    return next((value for key, value in zip(arguments, arguments[1:]) if key == keyword), None)


def _options(commands: Sequence[Command]) -> dict[str, Command]:
    """Each option's first declaration, also through a project's own wrapper such as foo_option()."""
    options: dict[str, Command] = {}
    for command in commands:
        is_cached_bool = command.name == "set" and _after("CACHE", command.arguments) == "BOOL"
        if command.arguments and (command.name.endswith("option") or is_cached_bool):
            options.setdefault(command.arguments[0], command)
    return options


def _defaults(options: dict[str, Command], commands: Sequence[Command]) -> dict[str, bool]:
    """The defaults that can be trusted: plainly stated, and not changed by the project's own logic."""
    changed = {c.arguments[0] for c in commands if c.name == "set" and c.arguments and c != options.get(c.arguments[0])}
    has_ctest = any(command.name == "include" and command.arguments == ("CTest",) for command in commands)
    defaults = {"BUILD_TESTING": True} if has_ctest and "BUILD_TESTING" not in {*changed, *options} else {}
    for name, command in options.items():
        if command.name in ("option", "set") and name not in changed and not is_side_file(command):
            value = "".join(command.arguments[1:2] if command.name == "set" else command.arguments[2:3])
            if "$" not in value:
                defaults[name] = cmake_truth(value)
    return defaults


def _writes_into_source(command: Command) -> bool:
    name, arguments = command.name, command.arguments
    if name in ("install", "add_test") or not _READING_GIT_COMMANDS.isdisjoint(arguments):
        return False
    destinations = [value for key, value in zip(arguments, arguments[1:]) if _DESTINATION_KEYWORDS.fullmatch(key)]
    if name == "configure_file":
        destinations += arguments[1:2]
    elif name == "file" and arguments and arguments[0] in _WRITING_FILE_MODES:
        destinations += arguments[1:3]
    elif name == "execute_process" or name.startswith("add_custom_"):
        # `cmake -E copy` and its kin write to their last argument.
        destinations += arguments[-1:] if "-E" in arguments else ()
    return any(map(_IN_SOURCE.match, destinations))


def _reaches_outside(command: Command) -> bool:
    """Whether it names a file above the root, as in add_subdirectory(../common)."""
    if not command.name.startswith(_READING_COMMANDS):
        return False
    paths = (re.sub(r"^\$\{(CMAKE_CURRENT_\w+|\w+_SOURCE)_DIR\}/", "", argument) for argument in command.arguments)
    folder = os.path.dirname(command.file)
    return any(os.path.normpath(os.path.join(folder, path)).partition("/")[0] == ".." for path in paths)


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
