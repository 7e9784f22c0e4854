"""What a job takes over from the shell that planned it. The rest, tokens included, stays behind."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from hpcinstall.components.providers import SEARCH_PATHS
from hpcinstall.folders import home
from hpcinstall.modules.model import ModuleState
from hpcinstall.planner.inputs import Options, Survey
from hpcinstall.planner.table import variable_table

_BARE_PATH = "/usr/local/bin:/usr/bin:/bin"


def before_modules(
    env: Mapping[str, str], modules: ModuleState, read_by_modulefiles: Collection[str]
) -> dict[str, str]:
    """A bare environment in which the modulefiles can load."""
    set_by_modules = {name for module in modules.modules for name in module.gave}
    wanted = {"USER", "LOGNAME", *read_by_modulefiles} - set_by_modules - set(SEARCH_PATHS)
    kept = {name: env[name] for name in sorted(wanted) if name in env and _may_carry(name, env[name])}
    return {"HOME": home(env), "PATH": _BARE_PATH, **kept}


def carried(survey: Survey, options: Options, read_by_project: Collection[str]) -> dict[str, str]:
    """What to export after the modules are loaded. Search paths go whole, so that their order is the planned one."""
    rules = variable_table().carry
    from_modules = {(name, ":".join(entries)) for m in survey.modules.modules for name, entries in m.gave.items()}

    def is_wanted(name: str, value: str) -> bool:
        if name in SEARCH_PATHS:
            return True
        is_location = value.startswith("/") and re.fullmatch(rules.if_a_path, name)
        matters = is_location or name in read_by_project or re.fullmatch(rules.always, name)
        return bool(matters) and (name, value) not in from_modules and _may_carry(name, value)

    return {
        **{name: value for name, value in sorted(survey.env.items()) if is_wanted(name, value)},
        **options.environment,
    }


def _may_carry(name: str, value: str) -> bool:
    rules = variable_table().carry
    is_secret = re.fullmatch(rules.secret_name, name) or re.search(rules.secret_value, value)
    return name.isascii() and name.isidentifier() and not is_secret and not re.fullmatch(rules.never, name)
