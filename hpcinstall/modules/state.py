"""Read the loaded modules from the environment alone. Nothing is run and no module tree is walked."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from hpcinstall.modules.model import LoadedModule, ModuleState, ModuleSystem, Reason, is_named, split_path
from hpcinstall.process import which

_SETTING = re.compile(r"LMOD_\w+|MODULES_\w+|MODULESHOME|MODULERCFILE|MODULEPATH_ROOT|MODULE_VERSION")
# These have a setting's name, but say what is loaded now.
_STATE = re.compile(r"LMOD_FAMILY_\w+|MODULES_LM\w+|\w+_modshare")


def read_module_state(env: Mapping[str, str]) -> ModuleState:
    """The modules in load order. Which module gave what is left to `attribution`."""
    names = split_path(env.get("LOADEDMODULES"))
    files = split_path(env.get("_LMFILES_") or _numbered(env, r"_LMFILES_\d{3}"))[: len(names)]
    system = _module_system(env, _modulepath(env, names, files))
    if system is None:
        return ModuleState()
    reasons = _lmod_reasons(env) if system.name == "lmod" else _environment_modules_reasons(env, names)
    modules = (LoadedModule(name, file, reasons.get(name, "user")) for name, file in zip_longest(names, files))
    return ModuleState(system, tuple(modules))


def _numbered(env: Mapping[str, str], pattern: str) -> str:
    """Join a long value that was split over numbered variables, for csh's sake."""
    return "".join(env[name] for name in sorted(env) if re.fullmatch(pattern, name))


def _modulepath(env: Mapping[str, str], names: Sequence[str], files: Sequence[str]) -> str:
    """MODULEPATH, and after it any folder that a module came from and that has left it since."""
    folders = split_path(env.get("MODULEPATH"))
    for name, file in zip(names, files):
        folder, found, _ = file.rpartition(f"/{name}")
        if found and folder not in map(os.path.normpath, folders):
            folders.append(folder)
    return ":".join(folders)


def _module_system(env: Mapping[str, str], modulepath: str) -> ModuleSystem | None:
    settings = {name: env[name] for name in sorted(env) if _SETTING.fullmatch(name) and not _STATE.fullmatch(name)}
    home, lmod = env.get("MODULESHOME"), env.get("LMOD_CMD")
    # Where both were started, the later one owns MODULESHOME.
    if lmod and ("MODULES_CMD" not in env or (home and lmod.startswith(home + "/"))):
        return ModuleSystem("lmod", (lmod,), modulepath, settings)
    candidates = [env.get("MODULES_CMD")]
    if home:  # MODULES_CMD came with release 4.1
        functions = (value for name, value in env.items() if re.fullmatch(r"BASH_FUNC_module(%%|\(\))", name))
        candidates += re.findall(r"/[^\s`'\"]*/modulecmd[\w.-]*", " ".join(functions))
        candidates += [f"{home}/libexec/modulecmd.tcl", f"{home}/bin/modulecmd", which("modulecmd", env)]
    for program in candidates:
        if program and os.path.isfile(program):
            command = (program,) if os.access(program, os.X_OK) else ("tclsh", program)
            return ModuleSystem("environment-modules", command, modulepath, settings)
    return ModuleSystem("environment-modules", (), modulepath, settings) if home and env.get("LOADEDMODULES") else None


def _lmod_reasons(env: Mapping[str, str]) -> dict[str, Reason]:
    try:
        table = base64.urlsafe_b64decode(_numbered(env, r"_ModuleTable\d{3}_")).decode(errors="replace")
    except ValueError:
        return {}
    defaults = re.split(r"[:,]", env.get("LMOD_SYSTEM_DEFAULT_MODULES", ""))
    reasons: dict[str, Reason] = {}
    for entry in _module_entries(table):
        # Lmod 7 writes ["key"]=value, and Lmod 8.5 key = value.
        fields = dict(re.findall(r'(\w+)(?:"\])?\s*=\s*"?([^",{}]+)', entry))
        name = fields.get("fullName", "")
        if "sticky" in fields:
            reasons[name] = "sticky"
        elif fields.get("stackDepth", "0").strip() != "0":
            reasons[name] = "dependency"
        elif name in defaults or fields.get("userName") in defaults:
            reasons[name] = "site-default"
    return reasons


def _module_entries(lua_table: str) -> Iterator[str]:
    """The text of each table at the depth of _ModuleTable_.mT[name]."""
    depth = start = 0
    for token in re.finditer(r'"(?:\\.|[^"\\])*"|[{}]', lua_table):
        if token[0] == "{":
            depth += 1
            if depth == 3:
                start = token.end()
        elif token[0] == "}":
            if depth == 3:
                yield lua_table[start : token.start()]
            depth -= 1


def _environment_modules_reasons(env: Mapping[str, str], names: Sequence[str]) -> dict[str, Reason]:
    reasons: dict[str, Reason] = {}
    for command in split_path(env.get("__MODULES_LMINIT")):
        if command.startswith("module load "):
            defaults = command.split()[2:]
            reasons.update({name: "site-default" for name in names if any(is_named(name, d) for d in defaults)})
    # Release 5 has the tags; 4.7 has them under another name; from 4.2, dependencies are listed apart.
    reasons.update(dict.fromkeys(split_path(env.get("MODULES_LMNOTUASKED")), "dependency"))
    for record in split_path(env.get("__MODULES_LMTAG") or env.get("MODULES_LMTAG")):
        name, *tags = record.split("&")
        if "sticky" in tags or "super-sticky" in tags:
            reasons[name] = "sticky"
        elif "auto-loaded" in tags:
            reasons[name] = "dependency"
    return reasons
