"""The planner: a pure function from what the readers found to a Plan."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Optional

from hpcinstall import __version__
from hpcinstall.components.layout import is_system_dir
from hpcinstall.components.model import BuildTools, Component
from hpcinstall.findings import Finding, overruled, refusal, worst_first
from hpcinstall.hardware.archs import parse_archs
from hpcinstall.planner.carried import before_modules, carried
from hpcinstall.planner.checks import check_modules, check_source, check_text, check_tools
from hpcinstall.planner.environment import build_environment
from hpcinstall.planner.features import choose_features
from hpcinstall.planner.inputs import Options, Survey
from hpcinstall.planner.locations import cache_dir, data_dir, digest, state_dir
from hpcinstall.planner.plan import FORMAT, CMakeBuild, Plan
from hpcinstall.planner.resources import default_partition, detection_warnings, job_request, named_partitions
from hpcinstall.planner.table import variable_table
from hpcinstall.site.model import Site
from hpcinstall.slurm.model import JobRequest, Partition
from hpcinstall.source.model import Source

_CMAKE_WITH_CUDA_ARCHITECTURES = (3, 18)
_USUAL_DEFINES = {
    "CMAKE_BUILD_TYPE": "Release",
    # <Package>_ROOT counts, in either case, also in a project that declares an old CMake.
    # The toolchain file is read too late for these.
    "CMAKE_POLICY_DEFAULT_CMP0074": "NEW",
    "CMAKE_POLICY_DEFAULT_CMP0144": "NEW",
}
# The job script passes these itself.
_HANDLED_DEFINES = ("CMAKE_INSTALL_PREFIX", "CMAKE_TOOLCHAIN_FILE")


@dataclass(frozen=True)
class Facts:
    survey: Survey
    source: Source
    tools: BuildTools
    site: Site
    partitions: Optional[Sequence[Partition]]  # None: no Slurm, or --local
    python: str  # the interpreter that plans
    plan_id: str  # new each time: it tells this plan's jobs from any other's
    umask: int
    cpus: int  # that this process may use


def make_plan(facts: Facts, options: Options) -> Plan:
    survey, source, env = facts.survey, facts.source, facts.survey.env
    components = survey.stack.components
    gpu_archs = _gpu_archs(options)
    named = named_partitions(options.job.partition, facts.partitions) if facts.partitions is not None else []

    choice = choose_features(source, components, options, gpu_archs, named)
    enabled = {name for name, feature in choice.features.items() if feature.enabled}
    left_out = choice.features.keys() - enabled
    is_gpu_build = "cuda" in enabled
    job, job_findings = _job(facts, options, named, is_gpu_build, detects_gpu=is_gpu_build and not gpu_archs)

    environment = build_environment(survey, options, source, choice.features)
    from_shell = carried(survey, options, source.reads_environment)
    from_shell = {name: value for name, value in from_shell.items() if name not in environment.variables}
    prefix = options.prefix or os.path.join(data_dir(env), "software", source.name, source.version or "unversioned")
    cmake = _cmake_build(facts, options, choice.defines, is_gpu_build)
    # A stale CMake cache silently wins, so any change of these gets a work directory of its own.
    configuration = digest(cmake, prefix, survey.modules.names, components, environment, from_shell)
    # A library that is merely at hand binds no build: the project may have found another, or none.
    binding = {n: c for n, c in components.items() if n in enabled or (c.requested and n not in left_out)}

    plan = Plan(
        format=FORMAT,
        hpcinstall_version=__version__,
        name=source.name,
        plan_dir=options.out or f"{state_dir(env)}/plans/{source.name}-{facts.plan_id}",
        work_dir=f"{cache_dir(env)}/work/{source.name}-{configuration}",
        prefix=prefix,
        job=job,
        local_cpus=None if job else options.job.cpus_per_task or min(facts.site.job.cpus, facts.cpus),
        umask=facts.umask,
        pythons=tuple(dict.fromkeys(filter(None, [facts.python, facts.site.python, "python3", "/usr/bin/python3"]))),
        module_system=survey.modules.system,
        modules=survey.modules.names,
        before_modules={**before_modules(env, survey.modules, survey.read_by_modulefiles), **options.environment},
        carried=from_shell,
        components=components,
        features=choice.features,
        environment=environment,
        cmake=cmake,
        gpu_archs=gpu_archs if is_gpu_build else (),
        required_paths=_required_paths(facts, enabled, environment.links_prefix),
        expected_libraries=_expected_libraries(binding),
        until=options.until,
        ignore=options.ignore,
        findings=(),
    )
    findings = [
        *survey.stack.findings,
        *choice.findings,
        *check_tools(source, facts.tools, components),
        *check_source(source),
        *check_modules(survey.modules),
        *job_findings,
    ]
    return replace(plan, findings=worst_first([*overruled(findings, options.ignore), *check_text(plan)]))


def _gpu_archs(options: Options) -> tuple[str, ...]:
    """From --gpu-arch, or from CMake's own way to say it."""
    listed = options.defined.get("CMAKE_CUDA_ARCHITECTURES") or options.environment.get("CUDAARCHS")
    if listed and not options.gpu_archs:
        with suppress(ValueError):  # "native" and "all" name none
            return parse_archs(listed.replace("-virtual", ""))
    return options.gpu_archs


def _job(
    facts: Facts, options: Options, named: Sequence[Partition], is_gpu_build: bool, detects_gpu: bool
) -> tuple[JobRequest | None, list[Finding]]:
    if facts.partitions is None:
        for_slurm = [f"--{option}" for option in options.job.options() if option != "cpus-per-task"]
        if for_slurm and not options.local:
            raise refusal(
                "slurm-unreachable",
                f"{for_slurm[0]} is for Slurm, and there is none here\nsbatch is not on PATH, or knows no cluster",
                "run this on a login node (some sites need `module load slurm`), or add --local",
            )
        if not options.local:
            return None, [Finding("no-slurm", "note", "there is no Slurm here, so the build runs on this machine")]
        return None, [Finding("no-slurm", "note", f"{option} does nothing with --local") for option in for_slurm]
    targets = named or [default_partition(facts.partitions, is_gpu_build)]
    request = job_request(options.job, facts.site.job, targets, is_gpu_build)
    warnings = list(detection_warnings(options.job, targets, facts.partitions)) if detects_gpu else []
    return replace(request, job_name=f"hpcinstall-{facts.source.name}-{facts.plan_id}"), warnings


def _cmake_build(facts: Facts, options: Options, switches: Mapping[str, str], is_gpu_build: bool) -> CMakeBuild:
    source, tools = facts.source, facts.tools
    ours = {name: value for name, value in {**_USUAL_DEFINES, **switches}.items() if name not in options.defined}
    users = {key: value for key, value in options.defines.items() if key.partition(":")[0] not in _HANDLED_DEFINES}
    generator = "Ninja" if tools.ninja and not (source.needs_make and tools.make) else "Unix Makefiles"
    ignores_archs = source.chooses_gpu_archs or tools.cmake_version < _CMAKE_WITH_CUDA_ARCHITECTURES
    return CMakeBuild(
        program=tools.cmake or "cmake",
        version=tools.cmake_version,
        generator=options.environment.get("CMAKE_GENERATOR") or generator,
        source_dir=source.root,
        subdir=source.subdir,
        from_copy=source.writes_into_itself and not source.reaches_outside,
        defines={**ours, **users},
        force_gpu_archs=is_gpu_build and ignores_archs,
    )


def _required_paths(facts: Facts, enabled: set[str], links_prefix: str | None) -> tuple[str, ...]:
    """What must be on the node. Without a loaded library there, a build would take the system's in silence."""
    source = facts.source
    paths = [os.path.normpath(f"{source.root}/{source.subdir}/CMakeLists.txt"), facts.tools.cmake, links_prefix]
    for name, found in facts.survey.stack.components.items():
        if name in enabled or name in source.languages:
            paths += [*found.libraries, *found.include_dirs, *(found.programs.get(p) for p in ("nvcc", "compiler"))]
    return tuple(dict.fromkeys(filter(None, paths)))


def _expected_libraries(components: Mapping[str, Component]) -> dict[str, str]:
    expected = {}
    for name, found in components.items():
        folders = [folder for folder in found.library_dirs if not is_system_dir(folder)]
        if folders and found.origin != "system":
            expected.update(dict.fromkeys(variable_table().library_names.get(name, ()), ":".join(folders)))
            for library in found.libraries[1:]:  # a companion may come from anywhere
                folder, file = os.path.split(library)
                expected[file.removeprefix("lib").partition(".")[0]] = folder
    return expected
