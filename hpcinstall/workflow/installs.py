"""`list`, `uninstall` and `rebuild`: what is installed, by its records."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

import cattrs

from hpcinstall.components.providers import SEARCH_PATHS
from hpcinstall.components.python import normalised
from hpcinstall.files import read_text, write_atomically
from hpcinstall.findings import Finding, refusal
from hpcinstall.folders import records_dir
from hpcinstall.job.build_python import Pip, pip_failure
from hpcinstall.job.manifest import fingerprint, read_manifest, remove_install
from hpcinstall.job.record import remove_modulefile
from hpcinstall.modules.model import package_of
from hpcinstall.modules.state import read_module_state
from hpcinstall.modules.subshell import try_command, try_load
from hpcinstall.planner.inputs import Options
from hpcinstall.planner.plan import FORMAT
from hpcinstall.render.record import Record


@dataclass(frozen=True)
class Install:
    file: Path
    record: Record

    def staleness(self) -> list[str]:
        """Why it may no longer work. Only files are looked at, so it costs no call of the module system."""
        record, reasons = self.record, []
        for module in (module for module in record.modules if module.is_needed and module.file):
            if not os.path.exists(module.file or ""):
                reasons.append(f"the module {module.name} is gone")
            elif fingerprint(Path(module.file or "").resolve()) != module.checksum:
                reasons.append(f"the module {module.name} has changed")
        reasons += [f"{library} is gone" for library in record.libraries if not os.path.exists(library)][:1]
        prefix = Path(record.prefix)
        files = read_manifest(prefix, record.name)
        if (
            not files
            or not all(os.path.lexists(prefix / file) for file in files)
            or (record.python and not self.is_pips)
        ):
            reasons.append("its files have been removed or replaced")
        return reasons

    @property
    def is_pips(self) -> bool:
        """Whether the package that pip has is still the one that we built. pip's own list of files tells."""
        prefix = Path(self.record.prefix)
        lists = {
            f: marks for f, marks in read_manifest(prefix, self.record.name).items() if f.endswith(".dist-info/RECORD")
        }
        return any(fingerprint(prefix / file) in marks for file, marks in lists.items())


def read_installs(env: Mapping[str, str]) -> tuple[list[Install], list[Finding]]:
    installs, findings = [], []
    for file in sorted(Path(records_dir(env)).glob("*.json")):
        try:
            document = json.loads(read_text(file))
            if document["format"] > FORMAT:
                findings.append(
                    Finding("bad-record", "warning", f"{file} is from a newer hpcinstall", "upgrade this one")
                )
            else:
                installs.append(Install(file, cattrs.structure(document, Record)))
        except (ValueError, KeyError, TypeError, cattrs.BaseValidationError):
            findings.append(
                Finding("bad-record", "warning", f"{file} is damaged", "install that project again, or delete the file")
            )
    return installs, findings


def find_install(typed: str, prefix: str | None, env: Mapping[str, str]) -> Install:
    installs, _ = read_installs(env)
    fitting = [i for i in installs if normalised(typed) in map(normalised, (i.record.name, i.record.module))]
    fitting = [i for i in fitting if not prefix or os.path.realpath(i.record.prefix) == os.path.realpath(prefix)]
    if not fitting:
        names = ", ".join(dict.fromkeys(install.record.module for install in installs)) or "nothing"
        where = f" in {prefix}" if prefix else ""
        raise refusal(
            "not-installed", f"{typed} is not installed{where}\nthere is {names}", "`hpcinstall list` shows them"
        )
    if len(fitting) > 1:
        choices = [f"{i.record.module} --prefix {shlex.quote(i.record.prefix)}" for i in fitting]
        raise refusal(
            "not-installed", "\n".join([f"{typed} is installed {len(fitting)} times", *choices]), "give one of those"
        )
    return fitting[0]


def uninstall(install: Install, env: Mapping[str, str]) -> list[Finding]:
    record, prefix = install.record, Path(install.record.prefix)
    is_pips = install.is_pips
    if record.python and is_pips:
        outcome = Pip(record.python, record.pip).run(env, "uninstall", "--yes", record.name)
        if not outcome.ok:
            raise pip_failure(f"pip could not uninstall {record.name}", outcome)
    changed = remove_install(prefix, record.name, keeps_files=bool(record.python))
    remove_modulefile(asdict(record))
    install.file.unlink()
    for other in (other.record for other in read_installs(env)[0] if other.record.modulefile == record.modulefile):
        if not os.path.exists(other.modulefile):
            Path(other.modulefile).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(Path(other.modulefile), other.modulefile_text)
    if record.python and not is_pips:
        return [
            Finding("foreign-file", "note", f"{record.name} has been replaced or removed with pip since, and was left")
        ]
    message = "\n".join([f"{len(changed)} file(s) in {prefix} have been changed since, and were left", *changed[:5]])
    return [Finding("foreign-file", "note", message)] if changed else []


def to_rebuild(
    record: Record, given: Options, shell: Mapping[str, str]
) -> tuple[str, Options, Mapping[str, str], list[Finding]]:
    """The source, options and environment of its plan. What is given now wins, and -m replaces a module of its name."""
    source, unset = record.source, Options()
    is_git = source.revision and ":" not in source.revision
    now = {f.name: getattr(given, f.name) for f in fields(given) if getattr(given, f.name) != getattr(unset, f.name)}
    job = record.options.job.under(given.job)
    earlier = record.options
    options = replace(
        earlier,
        **{
            "prefix": None if record.python else record.prefix,
            "python": record.python or earlier.python,
            "build_system": None if record.build_system == "command" or given.command else record.build_system,
            **{name: value for name, value in now.items() if name != "prefix"},
            "version": source.version if is_git else None,
            "job": job,
            "modules": (),
            "defines": {**earlier.trusted.defines, **given.defines},  # the project's own are read anew
            "environment": {**earlier.trusted.environment, **given.environment},
            "from_project": (),
            "chosen_before": tuple(module.name for module in record.modules if module.is_chosen),
        },
    )
    notes: list[Finding] = []
    env = _with_its_modules(record, given.modules, shell, notes)
    own = {
        name: value
        for name, value in record.shell_variables.items()
        if name not in (*SEARCH_PATHS, *earlier.from_project)
    }
    return f"{source.location}@{source.revision}" if is_git else source.location, options, {**own, **env}, notes


def _with_its_modules(
    record: Record, given: Sequence[str], shell: Mapping[str, str], notes: list[Finding]
) -> Mapping[str, str]:
    names = [module.name for module in record.modules if module.is_requested or module.is_chosen]
    state = read_module_state(shell)
    system = state.system
    if not (system and system.command):
        if names or given:
            raise refusal(
                "module-command-missing",
                "this shell has no module system",
                "run hpcinstall from a login shell: bash -l",
            )
        return shell
    # Not a purge, which would also take away what the site loads for everyone.
    loaded = [module.name for module in reversed(state.modules) if module.requested]
    env = (try_command(system, ["unload", *loaded], shell)[0] if loaded else None) or dict(shell)
    env["MODULEPATH"] = ":".join(dict.fromkeys([*env.get("MODULEPATH", "").split(":"), *record.module_dirs]))
    instead = {package_of(name): name for name in given}
    for name in [*(instead.pop(package_of(name), name) for name in names), *instead.values()]:
        for candidate in _candidates(name, is_given=name in given):
            if after := try_load(system, candidate, env)[0]:
                env = after
                if candidate != name:
                    notes.append(
                        Finding("module-missing", "note", f"{name} is gone, so the default {candidate} takes its place")
                    )
                break
        else:
            fix = f"name another with -m; `module avail {package_of(name)}` lists them"
            raise refusal("module-missing", f"the module {name} did not load", fix)
    return env


def _candidates(name: str, is_given: bool) -> Iterator[str]:
    yield name
    if "/" in name and not is_given:
        yield name.rpartition("/")[0]
