"""`detect` and `env`: what a job would get, for someone who only looks, or runs the build themselves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hpcinstall.files import write_atomically
from hpcinstall.findings import Finding, overruled, worst_first
from hpcinstall.folders import data_dir, digest
from hpcinstall.hardware.dialects import spell
from hpcinstall.planner.aim import take_aim
from hpcinstall.planner.build import Build, decide
from hpcinstall.planner.checks import check_build
from hpcinstall.planner.checks.site_rules import check_module_rules
from hpcinstall.planner.drivers import cmake_defines, dialects_for
from hpcinstall.planner.environment import build_environment
from hpcinstall.planner.inputs import Options, Survey
from hpcinstall.planner.plan import BuildEnvironment
from hpcinstall.render.directory import write_links
from hpcinstall.render.text import toolchain_file
from hpcinstall.site.load import load_site
from hpcinstall.site.model import Site
from hpcinstall.source.model import Source
from hpcinstall.source.tree import read_source
from hpcinstall.workflow.mending import with_module_fixes
from hpcinstall.workflow.site_shell import with_base_modules
from hpcinstall.workflow.survey import take_survey, tools_for, wish_of


@dataclass(frozen=True)
class Inspection:
    build: Build
    environment: BuildEnvironment
    findings: tuple[Finding, ...]


def inspect(source_path: str | None, options: Options, shell: Mapping[str, str]) -> Inspection:
    site = load_site(options.site, shell)
    shell, troubles = with_base_modules(site, site.modules.base, shell)
    source = read_source(source_path, options.source_subdir, wish_of(options, site, shell)) if source_path else None

    def recheck(options: Options, env: Mapping[str, str]) -> tuple[Survey, Sequence[Finding]]:
        again = _inspect(source, site, options, env)
        return again.build.survey, again.findings

    seen = _inspect(source, site, options, shell)
    findings = with_module_fixes(seen.findings, seen.build.survey, options, recheck)
    if not source:  # with no project, nothing is known to fail
        findings = tuple(replace(f, severity="warning") if f.severity == "error" else f for f in findings)
    return replace(seen, findings=worst_first([*findings, *troubles]))


def exports_for(seen: Inspection) -> dict[str, str]:
    """The variables to export. The toolchain file and links that they name are written."""
    build, environment = seen.build, seen.environment
    archs = ";".join(f"{arch}-real" for arch in build.aim.gpu_archs if build.aim.toolkit == "cuda")

    spelt = list(spell(dialects_for(build, build.source), build.gpu_archs)) if build.source else []

    # There is no command line of ours here, so the toolchain file carries the switches too.
    defines = {
        **({"CMAKE_CUDA_ARCHITECTURES": archs} if archs else {}),
        **{name: value for channel, name, value in spelt if channel == "cmake"},
        **cmake_defines(build, environment),
        **build.options.defined,
    }
    defines.pop("CMAKE_TOOLCHAIN_FILE", None)
    text = toolchain_file(environment, forced=defines)
    toolchain = Path(data_dir(build.survey.env), "toolchains", f"{digest(text)}.cmake")
    toolchain.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(toolchain, text)
    write_links(environment)

    variables = {**build.options.environment, **environment.variables, "CMAKE_TOOLCHAIN_FILE": str(toolchain)}
    variables.update(environment.values("make"))
    variables.update({name: value for channel, name, value in spelt if channel in ("environment", "make")})
    return {**variables, **({"CUDAARCHS": archs} if archs else {})}


def _inspect(source: Source | None, site: Site, options: Options, shell: Mapping[str, str]) -> Inspection:
    survey = take_survey(options, shell, source, site, site.modules.base)
    build = decide(survey, options, source, take_aim(survey, options))
    environment = build_environment(build)
    findings = [
        *check_module_rules(survey.modules.names, site.modules),
        *check_build(build, environment, tools_for(source, survey.env) if source else None),
    ]
    return Inspection(build, environment, tuple(overruled(findings, options.ignore)))
