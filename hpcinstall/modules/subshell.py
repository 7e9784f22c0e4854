"""Load modules in a shell of our own, and see the environment that results."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence

from hpcinstall.findings import refusal
from hpcinstall.modules.model import ModuleSystem, is_named, split_path
from hpcinstall.modules.state import read_module_state
from hpcinstall.process import run

# "$1" is the module, and the rest is the module system's command. Standard output is kept for `env`.
_LOAD = 'code=$("${@:2}" bash load "$1") && eval "$code" >&2 && /usr/bin/env -0'
_SET_BY_BASH = ("_", "SHLVL", "PWD", "OLDPWD")


def try_load(system: ModuleSystem, name: str, env: Mapping[str, str]) -> tuple[dict[str, str] | None, str]:
    """The environment after `module load name`, or None; and what the module system said."""
    # -p keeps bash from reading BASH_ENV, which would start the module system anew.
    outcome = run(["/bin/bash", "-p", "-c", _LOAD, "bash", name, *system.command], env)
    pairs = (entry.partition("=") for entry in outcome.stdout.split("\0"))
    after = {variable: value for variable, _, value in pairs if variable and variable not in _SET_BY_BASH}
    # The status alone does not tell: Lmod exits 0 for a modulefile that calls `break`.
    loaded = split_path(after.get("LOADEDMODULES"))
    changed = loaded != split_path(env.get("LOADEDMODULES"))
    worked = outcome.ok and (changed or any(is_named(module, name) for module in loaded))
    return (after if worked else None), outcome.stderr


def load_modules(names: Sequence[str], env: Mapping[str, str]) -> Mapping[str, str]:
    """The environment with the modules of -m loaded too."""
    system = read_module_state(env).system
    for name in names:
        if not (system and system.command):
            raise refusal(
                "module-command-missing",
                f"cannot load {name}: this shell has no module system\nnone of LMOD_CMD, MODULES_CMD and "
                "MODULESHOME leads to one; `ssh host command` and cron start no login shell",
                "run hpcinstall from a login shell: bash -l",
            )
        after, said = try_load(system, name, env)
        if after is None:
            reason = [line.strip() for line in said.splitlines() if line.strip()][:4]
            search = "spider" if system.name == "lmod" else "avail"
            raise refusal(
                "module-missing",
                "\n".join([f"the module {name} did not load", *reason]),
                f"see what there is: module {search} {shlex.quote(name.split('/')[0])}",
            )
        env = after
    return env
