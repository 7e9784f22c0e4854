"""What the user's shell holds that does not do what it seems to."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

from hpcinstall.components.catalog import catalog
from hpcinstall.findings import Finding
from hpcinstall.modules.model import ModuleState
from hpcinstall.planner.build import Build
from hpcinstall.planner.environment import is_after_env_command
from hpcinstall.planner.plan import BuildEnvironment
from hpcinstall.planner.table import variable_table


def check_modules(modules: ModuleState) -> Iterator[Finding]:
    if modules.system and not modules.system.command:
        yield Finding(
            "module-command-missing",
            "warning",
            "modules are loaded, but modulecmd was not found, so the job gets their search paths and nothing else",
            "export MODULES_CMD=PATH, with the program that `type module` shows",
        )


def check_shell(build: Build, environment: BuildEnvironment) -> Iterator[Finding]:
    survey, source = build.survey, build.source
    yield from check_modules(survey.modules)
    # A stale variable of a library that the build does not use does no harm.
    concerned = {None, *build.used, *build.enabled}
    problems = (p for p in (*survey.stack.problems, *build.problems) if p.about in concerned or not source)
    yield from {(problem.id, problem.message): problem for problem in problems}.values()
    if not source or source.build_system == "cmake":
        yield from _ignored_variables(build, environment)


def _ignored_variables(build: Build, environment: BuildEnvironment) -> Iterator[Finding]:
    survey, source = build.survey, build.source
    ours = {*environment.variables, *environment.cmake_variables}
    meant = {name for module in survey.modules.modules for name in module.gave}
    meant |= {*build.options.defined, *survey.read_by_modulefiles, *(source.reads_environment if source else ())}
    meant |= ours if is_after_env_command(survey.env) else ours & build.options.environment.keys()
    for name, value in sorted(survey.env.items()):
        # The project's own options count too, but not one such as DEBUG that a shell may hold for another reason.
        is_cmakes = re.fullmatch(variable_table().cmake_only, name, re.VERBOSE)
        is_option = source and name in source.options and "_" in name
        if value and name not in meant and (is_cmakes or is_option) and _concerns_the_build(name, build):
            undo = f"drop -e {name}" if name in build.options.environment else f"unset {name}"
            yield Finding(
                "ignored-variable",
                "warning",
                f"{name} is set in the environment, where CMake does not read it",
                f"{undo}; to give it to CMake, add -D {shlex.quote(f'{name}={value}')}",
            )


def _concerns_the_build(variable: str, build: Build) -> bool:
    """Not if it is about a component that the build goes without."""
    word = variable.removeprefix("CMAKE_").partition("_")[0].lower()
    component = {"blas": "lapack", "bla": "lapack", "cudatoolkit": "cuda", "fftw3": "fftw", "hip": "rocm"}.get(
        word, word
    )
    is_used = component in build.used or component in build.enabled
    return is_used or not build.source or component not in catalog() or variable in build.source.options
