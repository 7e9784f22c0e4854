"""What can be told on the login node about a build that would fail."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Mapping

from hpcinstall.components.model import BuildTools, Component
from hpcinstall.findings import Finding
from hpcinstall.modules.model import ModuleState
from hpcinstall.planner.plan import Plan
from hpcinstall.source.model import Source

_OLDEST_CMAKE = (3, 13)  # add_link_options, which carries the RPATH
_LANGUAGE_NAMES = {"c": "C", "cxx": "C++", "fortran": "Fortran"}


def check_tools(source: Source, tools: BuildTools, components: Mapping[str, Component]) -> Iterator[Finding]:
    if not tools.cmake:
        yield _not_found("cmake is not on PATH", "cmake")
    elif not tools.cmake_version:
        yield _not_found(f"{tools.cmake} does not run: --version printed no version", "cmake")
    elif tools.cmake_version < _OLDEST_CMAKE:
        yield Finding(
            "cmake-too-old",
            "error",
            f"{tools.cmake} is CMake {'.'.join(map(str, tools.cmake_version))}, and 3.13 or newer is needed",
            "load a newer one: `module avail cmake` lists them",
        )
    if not (tools.make or tools.ninja):
        yield _not_found("neither make nor ninja is on PATH", "ninja")
    for language in source.languages:
        if language not in components:
            yield _not_found(f"the project has {_LANGUAGE_NAMES[language]} code, and no such compiler was found", "gcc")


def check_modules(modules: ModuleState) -> Iterator[Finding]:
    if modules.system and not modules.system.command:
        yield Finding(
            "module-command-missing",
            "warning",
            "modules are loaded, but modulecmd was not found, so the job gets their search paths and nothing else",
            "export MODULES_CMD=PATH, with the program that `type module` shows",
        )


def check_source(source: Source) -> Iterator[Finding]:
    if source.writes_into_itself and source.reaches_outside:
        parent, folder = os.path.split(source.root)
        yield Finding(
            "writes-into-source",
            "warning",
            "this build will write into your source\n"
            f"it cannot use a copy, since {source.reaches_outside} names a file outside the source",
            f"give {shlex.quote(parent)} as the source, with --source-subdir "
            + shlex.quote(os.path.normpath(f"{folder}/{source.subdir}")),
        )


def check_text(plan: Plan) -> Iterator[Finding]:
    """Refuse what cannot be quoted for the tool that must read it."""
    paths = {
        "plan directory": plan.plan_dir,
        "work directory": plan.work_dir,
        "source": plan.cmake.source_dir,
        "prefix": plan.prefix,
    }
    for role, path in paths.items():
        if character := re.search(r'[\x00-\x1f;\\"]', path):
            yield Finding(
                "unsupported-text",
                "error",
                f"the path of the {role} holds {character[0]!r}, which Slurm or CMake cannot take\n{path!r}",
                "use a path without it",
            )
    for option, value in (plan.job.options() if plan.job else {}).items():
        if character := re.search(r'[\x00-\x1f\\"]', value):
            message = f"--{option} holds {character[0]!r}, which an #SBATCH line cannot take"
            yield Finding("unsupported-text", "error", message, "give a value without it")


def _not_found(message: str, module: str) -> Finding:
    return Finding("dependency-not-found", "error", message, f"load its module: `module avail {module}` lists them")
