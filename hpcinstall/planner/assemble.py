"""The planner: a pure function from what the readers found to a Plan."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Optional

from hpcinstall import __version__
from hpcinstall.components.catalog import catalog
from hpcinstall.components.layout import is_system_dir, library_stem
from hpcinstall.components.model import BuildTools, Component
from hpcinstall.fetch.snapshots import Tree
from hpcinstall.findings import Finding, overruled, refusal, worst_first
from hpcinstall.hardware.gpu import Gpu
from hpcinstall.planner.aim import TargetGpu, named_gpus, take_aim
from hpcinstall.planner.build import Build, decide
from hpcinstall.planner.carried import before_modules, carried
from hpcinstall.planner.checks import check_build
from hpcinstall.planner.checks.gpus import toolkit_reach
from hpcinstall.planner.checks.limits import check_limits
from hpcinstall.planner.checks.shell import check_exported_archs
from hpcinstall.planner.checks.source import check_can_be_planned
from hpcinstall.planner.checks.text import check_text
from hpcinstall.planner.environment import build_environment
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
    tree: Tree
    tools: BuildTools
    site: Site
    partitions: Optional[Sequence[Partition]]  # None: no Slurm, or --local
    python: str  # the interpreter that plans
    plan_id: str  # new each time: it tells this plan's jobs from any other's
    umask: int
    cpus: int  # that this process may use
    local_gpus: Sequence[Gpu] = ()  # for a build in place


def make_plan(facts: Facts, options: Options) -> Plan:
    source, env = facts.source, facts.survey.env
    named = named_partitions(options.job.partition, facts.partitions) if facts.partitions is not None else []
    build = decide(facts.survey, options, source, take_aim(facts.survey, options, named))
    survey, choice, enabled = build.survey, build.choice, build.enabled
    components = survey.stack.components
    job, targets, job_findings = _job(facts, build, named)

    environment = build_environment(build)
    from_shell = carried(survey, options, source.reads_environment)
    from_shell = {name: value for name, value in from_shell.items() if name not in environment.variables}
    prefix = options.prefix or os.path.join(data_dir(env), "software", source.name, source.version or "unversioned")
    cmake = _cmake_build(facts, options, build.defines, build.toolkit == "cuda")
    # A stale CMake cache silently wins, so any change of these gets a work directory of its own.
    configuration = digest(cmake, prefix, survey.modules.names, components, environment, from_shell)
    # A library that is merely at hand binds no build: the project may have found another, or none.
    binding = {name: found for name, found in build.offered.items() if name in enabled or found.requested}

    plan = Plan(
        format=FORMAT,
        hpcinstall_version=__version__,
        name=source.name,
        source=facts.tree,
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
        settings=build.settings,
        environment=environment,
        cmake=cmake,
        gpu_archs=build.gpu_archs,
        toolkit=toolkit_reach(build) if build.toolkit == "cuda" else None,
        required_paths=_required_paths(facts, build, environment.links_prefix),
        expected_libraries=_expected_libraries(binding),
        expected_headers=_expected_headers(binding),
        until=options.until,
        ignore=options.ignore,
        findings=(),
    )
    findings = [
        *check_build(build, environment, facts.tools, targets),
        *check_exported_archs(build),
        *check_can_be_planned(source),
        *job_findings,
        *check_text(plan),
    ]
    return replace(plan, findings=worst_first(overruled(findings, options.ignore)))


def _job(
    facts: Facts, build: Build, named: Sequence[Partition]
) -> tuple[JobRequest | None, list[TargetGpu], list[Finding]]:
    """What is asked of Slurm, the GPUs that the build could then get, and what is wrong."""
    options, wants_gpu = build.options, build.toolkit is not None
    if facts.partitions is None:
        gpus = [TargetGpu(gpu.arch, f"this machine's {gpu.name}", driver=gpu.driver) for gpu in facts.local_gpus]
        return None, gpus, _without_slurm(options)
    targets = named or [default_partition(facts.partitions, wants_gpu)]
    request = job_request(options.job, facts.site.job, targets, wants_gpu)
    findings = list(check_limits(request, targets, facts.partitions))
    if wants_gpu and not build.gpu_archs:
        findings += detection_warnings(options.job, targets, facts.partitions)
    job_name = f"hpcinstall-{facts.source.name}-{facts.plan_id}"
    return replace(request, job_name=job_name), named_gpus(request, targets), findings


def _without_slurm(options: Options) -> list[Finding]:
    for_slurm = [f"--{option}" for option in options.job.options() if option != "cpus-per-task"]
    if for_slurm and not options.local:
        raise refusal(
            "slurm-unreachable",
            f"{for_slurm[0]} is for Slurm, and there is none here\nsbatch is not on PATH, or knows no cluster",
            "run this on a login node (some sites need `module load slurm`), or add --local",
        )
    if not options.local:
        return [Finding("no-slurm", "note", "there is no Slurm here, so the build runs on this machine")]
    return [Finding("no-slurm", "note", f"{option} does nothing with --local") for option in for_slurm]


def _cmake_build(facts: Facts, options: Options, switches: Mapping[str, str], is_cuda_build: bool) -> CMakeBuild:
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
        given=tuple(options.defined),
        force_gpu_archs=is_cuda_build and ignores_archs,
    )


def _required_paths(facts: Facts, build: Build, links_prefix: str | None) -> tuple[str, ...]:
    """What must be on the node. Without a loaded library there, a build would take the system's in silence."""
    source = facts.source
    paths = [os.path.normpath(f"{source.root}/{source.subdir}/CMakeLists.txt"), facts.tools.cmake, links_prefix]
    for name, found in build.offered.items():
        if name in build.enabled or name in source.languages:
            paths += [*found.libraries, *found.include_dirs, *(found.programs.get(p) for p in ("nvcc", "compiler"))]
    return tuple(dict.fromkeys(filter(None, paths)))


def _expected_libraries(components: Mapping[str, Component]) -> dict[str, str]:
    expected = {}
    for name, found in components.items():
        folders = [folder for folder in found.library_dirs if not is_system_dir(folder)]
        if folders and found.origin != "system" and name in catalog():
            expected.update(dict.fromkeys(variable_table().library_names.get(name, ()), ":".join(folders)))
            # A layer above or below it may come from anywhere.
            expected.update({library_stem(library): os.path.dirname(library) for library in found.libraries})
    return expected


def _expected_headers(components: Mapping[str, Component]) -> dict[str, str]:
    """Only where the catalog has one name for it, so that the file is sure to be there."""
    expected = {}
    for name, found in components.items():
        headers = {flavour.header for flavour in catalog()[name].flavours} if name in catalog() else set()
        if len(headers) == 1 and (header := headers.pop()) and found.origin != "system":
            expected[header] = found.include_dirs[0]
    return expected
