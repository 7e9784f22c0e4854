"""The record of an install. A plan drafts it, and its job adds what only the node knows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Optional

from hpcinstall.fetch.snapshots import Tree
from hpcinstall.planner.inputs import Options
from hpcinstall.planner.plan import FORMAT, Plan, RecordedModule
from hpcinstall.verify.model import Check


@dataclass(frozen=True)
class Record:
    format: int
    hpcinstall_version: str
    name: str
    version: str
    prefix: str
    python: Optional[str]  # whose environment it is in
    pip: tuple[str, ...]
    build_system: str
    source: Tree
    modules: tuple[RecordedModule, ...]
    module_dirs: tuple[str, ...]
    libraries: tuple[str, ...]  # the files of the components that it was built with
    variables: dict[str, str]  # that the plan set
    shell_variables: dict[str, str]  # that it took from the shell
    defines: dict[str, str]
    options: Options
    plan_dir: str
    modulefile: str
    modulefile_checksum: Optional[str] = None
    modulefile_text: str = ""  # for when another prefix has had its name, and is uninstalled
    installed_at: Optional[str] = None
    job_id: Optional[str] = None
    node: Optional[str] = None
    gpu: Optional[str] = None
    gpu_archs: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()

    @property
    def module(self) -> str:
        return f"{self.name}/{self.version}"


def draft_record(plan: Plan) -> Record:
    used = (found for name, found in plan.components.items() if name in plan.enabled_features)
    return Record(
        format=FORMAT,
        hpcinstall_version=plan.hpcinstall_version,
        name=plan.name,
        version=plan.modulefile.name.partition("/")[2],
        prefix=plan.prefix,
        python=plan.pip.program if plan.pip else None,
        pip=plan.pip.pip if plan.pip else (),
        build_system=plan.driver.system,
        source=plan.source,
        modules=plan.recorded_modules,
        module_dirs=plan.modulefile.search_dirs,
        libraries=tuple(library for found in used for library in found.libraries),
        variables=plan.environment.variables,
        shell_variables=plan.carried,
        defines=plan.cmake.defines if plan.cmake else {},
        options=replace(plan.options, out=None),
        plan_dir=plan.plan_dir,
        modulefile=plan.modulefile.path,
    )
