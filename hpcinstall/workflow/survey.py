"""Read the login shell: its modules, and the components that they give."""

from __future__ import annotations

from collections.abc import Mapping

from hpcinstall.components.compilers import compiler_table
from hpcinstall.components.providers import Surroundings
from hpcinstall.components.stack import find_stack
from hpcinstall.modules.attribution import attribute_by_loading, attribute_by_showing, variables_read_by
from hpcinstall.modules.state import read_module_state
from hpcinstall.modules.subshell import load_modules
from hpcinstall.planner.carried import before_modules
from hpcinstall.planner.inputs import Options, Survey

_COMPILER_DEFINES = {"c": "CMAKE_C_COMPILER", "cxx": "CMAKE_CXX_COMPILER", "fortran": "CMAKE_Fortran_COMPILER"}


def take_survey(options: Options, shell: Mapping[str, str]) -> Survey:
    defined = options.defined
    compilers = {
        compiler_table().variables[key]: defined[name] for key, name in _COMPILER_DEFINES.items() if name in defined
    }
    # -e is set before the modules, which may read it, and again after them, since it wins.
    env = {**load_modules(options.modules, {**shell, **options.environment}), **options.environment, **compilers}
    given = {**options.environment, **defined}

    modules = attribute_by_showing(read_module_state(env), env)
    read_by_modulefiles = variables_read_by(modules)
    stack = find_stack(Surroundings(env, modules.modules, given))
    # Something that no module was seen to give may still be a module's, set where `module show` does not look.
    if modules.modules and any(c.origin == "environment" and not c.requested for c in stack.components.values()):
        modules = attribute_by_loading(modules, env, before_modules(env, modules, read_by_modulefiles))
        stack = find_stack(Surroundings(env, modules.modules, given))
    return Survey(env, modules, stack, frozenset(read_by_modulefiles))
