"""What `detect` and `plan` show, as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from hpcinstall.cli.output import typed_path
from hpcinstall.components.catalog import catalog
from hpcinstall.components.model import Component
from hpcinstall.findings import Finding
from hpcinstall.modules.model import ModuleSystem
from hpcinstall.planner.plan import Feature, Plan

# What the JSON of a component promises. The dataclass has more, for the planner.
_COMPONENT_KEYS = (
    *("version", "root", "vendor", "origin", "module", "requested"),
    *("include_dirs", "library_dirs", "libraries", "programs"),
)


def detection_json(
    system: ModuleSystem | None,
    modules: Sequence[str],
    components: Mapping[str, Component],
    variables: Mapping[str, str],
    findings: Sequence[Finding] = (),
) -> dict[str, Any]:
    return {
        "module_system": system.name if system else None,
        "modules": modules,
        "components": {name: {key: getattr(c, key) for key in _COMPONENT_KEYS} for name, c in components.items()},
        "variables": variables,
        "findings": findings,
    }


def plan_json(plan: Plan) -> dict[str, Any]:
    return {
        **detection_json(plan.module_system, plan.modules, plan.components, plan.environment.variables, plan.findings),
        "plan_dir": plan.plan_dir,
        "prefix": plan.prefix,
        "work_dir": plan.work_dir,
        "features": plan.enabled_features,
        "defines": plan.cmake.defines,
        "gpu_archs": plan.gpu_archs,
        "job": asdict(plan.job) if plan.job else None,
    }


def detection_text(system: ModuleSystem | None, modules: Sequence[str], components: Mapping[str, Component]) -> str:
    heading = f"{system.name}: {' '.join(modules) or 'no module is loaded'}" if system else "no module system"
    names = dict.fromkeys([*sorted(catalog()), *components])
    return "\n".join([heading, *_table([_row(name, components.get(name)) for name in names])])


def plan_text(plan: Plan) -> str:
    rows = [[*_row(name, plan.components.get(name)), _decision(feature)] for name, feature in plan.features.items()]
    rows += [[*_row(name, found), ""] for name, found in plan.components.items() if name not in catalog()]
    lines = [f"{plan.name}, from {typed_path(plan.cmake.source_dir)}", *_table(rows)]
    libraries = {name: found for name, found in plan.components.items() if name in catalog()}
    if unused := [name for name, found in libraries.items() if found.requested and name not in plan.features]:
        lines.append(f"  at hand, but the project was not seen to use: {', '.join(unused)}")
    if plan.is_gpu_build:
        lines.append(f"  GPU code for: {', '.join(f'sm_{a}' for a in plan.gpu_archs) or 'the GPU that the job finds'}")
    if plan.job:
        lines.append(f"  job: {plan.job}")
    return "\n".join([*lines, f"  prefix: {plan.prefix}"])


def _row(name: str, found: Component | None) -> list[str]:
    if found is None:
        return [name, "not found", "", ""]
    version = " ".join(filter(None, [found.vendor, found.version])) or "?"
    return [name, version, found.module or found.origin, found.programs.get("compiler", found.root)]


def _decision(feature: Feature) -> str:
    value = "ON" if feature.enabled else "OFF"
    switches = [f"{switch.variable}={value} ({switch.location})" for switch in feature.switches]
    return ", ".join(switches if feature.enabled else [f"off: {feature.reason}", *switches])


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip()
