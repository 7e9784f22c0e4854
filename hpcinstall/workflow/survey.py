"""Read the login shell: its modules, and the components that they give."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from hpcinstall.components.abilities import ask_abilities
from hpcinstall.components.compilers import compiler_table
from hpcinstall.components.providers import Surroundings
from hpcinstall.components.stack import find_stack
from hpcinstall.components.torch import find_torch
from hpcinstall.modules.attribution import attribute_by_loading, attribute_by_showing, variables_read_by
from hpcinstall.modules.state import read_module_state
from hpcinstall.modules.subshell import load_modules
from hpcinstall.planner.carried import before_modules
from hpcinstall.planner.inputs import Options, Survey
from hpcinstall.source.model import Source

_COMPILER_DEFINES = {"c": "CMAKE_C_COMPILER", "cxx": "CMAKE_CXX_COMPILER", "fortran": "CMAKE_Fortran_COMPILER"}


def take_survey(options: Options, shell: Mapping[str, str], source: Source | None = None) -> Survey:
    """What is asked of the installations depends on what the source, if there is one, needs of them."""
    defined = options.defined
    compilers = {
        compiler_table().variables[key]: defined[name] for key, name in _COMPILER_DEFINES.items() if name in defined
    }
    # -e is set before the modules, which may read it, and again after them, since it wins.
    env = {**load_modules(options.modules, {**shell, **options.environment}), **options.environment, **compilers}
    read_by_project = source.reads_environment if source else ()

    modules = attribute_by_showing(read_module_state(env), env)
    read_by_modulefiles = variables_read_by(modules)
    around = Surroundings(env, modules.modules, {**options.given, **compilers})
    stack = find_stack(around, read_by_project)
    # Something that no module was seen to give may still be a module's, set where `module show` does not look.
    if modules.modules and any(c.origin == "environment" and not c.requested for c in stack.components.values()):
        modules = attribute_by_loading(modules, env, before_modules(env, modules, read_by_modulefiles))
        around = replace(around, modules=modules.modules)
        stack = find_stack(around, read_by_project)

    demands = source.demands if source else ()
    if not source or any(demand.kind == "torch" for demand in demands):
        stack = replace(stack, torch=find_torch(around))
    years = {demand.value for demand in demands if demand.kind == "cxx_standard"} | {defined.get("CMAKE_CXX_STANDARD")}
    abilities = ask_abilities(stack, [int(year) for year in years if year and year.isdecimal()], around)
    return Survey(env, modules, stack, frozenset(read_by_modulefiles), abilities)
