"""The planner: a pure function from what the readers found to a Plan."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Optional

from hpcinstall import __version__
from hpcinstall.components.model import BuildTools
from hpcinstall.fetch.snapshots import Tree
from hpcinstall.findings import Finding, overruled, refusal, worst_first
from hpcinstall.folders import cache_dir, digest, records_dir, sightings_dir, state_dir
from hpcinstall.hardware.gpu import Gpu
from hpcinstall.hardware.sightings import Sighting
from hpcinstall.planner.aim import TargetGpu, take_aim, target_gpus
from hpcinstall.planner.build import Build, decide
from hpcinstall.planner.carried import before_modules, carried
from hpcinstall.planner.checks import check_build
from hpcinstall.planner.checks.gpus import check_several_gpus, toolkit_reach
from hpcinstall.planner.checks.python import check_python_environment
from hpcinstall.planner.checks.shell import check_exported_archs, check_sbatch_variables
from hpcinstall.planner.checks.site_rules import check_module_rules
from hpcinstall.planner.checks.source import check_can_be_planned
from hpcinstall.planner.checks.text import check_text
from hpcinstall.planner.drivers import choose_driver, cmake_build, pip_build
from hpcinstall.planner.environment import build_environment
from hpcinstall.planner.expectations import expected_headers, expected_libraries, expected_traces
from hpcinstall.planner.from_site import base_first, default_prefix, from_site, module_dir
from hpcinstall.planner.inputs import Options, Survey
from hpcinstall.planner.modulefile import plan_modulefile
from hpcinstall.planner.plan import FORMAT, Chosen, Plan, RecordedModule
from hpcinstall.planner.queueing import Queueing, archs_to_cover, queue_for
from hpcinstall.planner.resources import named_partitions, step_pythons, with_personal_account
from hpcinstall.planner.targets import Knowledge
from hpcinstall.site.model import Site
from hpcinstall.slurm.model import Partition
from hpcinstall.slurm.personal import with_personal_defaults
from hpcinstall.source.model import Download, Source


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
    module_checksums: Mapping[str, Optional[str]] = field(default_factory=dict)  # of their files
    downloads: Mapping[str, str] = field(default_factory=dict)  # FetchContent's, once they are fetched
    cluster: str = ""
    sbatch: Optional[str] = None
    sightings: Sequence[Sighting] = ()
    base_modules: Sequence[str] = ()
    chosen: tuple[Chosen, ...] = ()

    @property
    def knowledge(self) -> Knowledge:
        return Knowledge(self.sightings, self.site.nodes)


def make_plan(facts: Facts, options: Options) -> Plan:
    source, env = facts.source, facts.survey.env
    build = _decide(facts, options)
    survey, choice, enabled = build.survey, build.choice, build.enabled
    components = survey.stack.components
    queueing, targets = _queueing(facts, build)
    job = queueing.job
    reach = toolkit_reach(build) if build.toolkit == "cuda" else None
    gpu_archs = build.gpu_archs or archs_to_cover(queueing, build.toolkit, reach.gpu_archs if reach else ())
    scratch = options.scratch or (
        facts.site.job_for(bool(build.toolkit and not queueing.check_job), job.partition, job.constraint).scratch
        if job
        else None
    )

    prefix = options.prefix or default_prefix(facts.site, source, env)
    prefix = survey.python.site_packages if survey.python and source.python else prefix
    environment = build_environment(build, prefix)
    site = from_site(facts.site, env, is_on_node=bool(job))
    from_shell = {**carried(survey, options, source.reads_environment), **site.variables, **options.environment}
    from_shell = {name: value for name, value in from_shell.items() if name not in environment.variables}
    driver = choose_driver(build, source, environment, facts.tools, facts.downloads)
    pip = pip_build(build, source, facts.tools, driver)
    cmake = cmake_build(build, source, environment, facts.tools)
    # A stale CMake cache silently wins, so any change of these gets a work directory of its own.
    configuration = digest(driver, cmake, prefix, survey.modules.names, components, environment, from_shell)
    # A library that is merely at hand binds no build: the project may have found another, or none.
    binding = {name: found for name, found in build.offered.items() if name in enabled or found.requested}
    modulefile = plan_modulefile(build, source, prefix, module_dir(facts.site, env))

    chosen = [*options.chosen_before, *(each.module for each in facts.chosen)]

    plan = Plan(
        format=FORMAT,
        hpcinstall_version=__version__,
        name=source.name,
        source=facts.tree,
        plan_dir=options.out or f"{state_dir(env)}/plans/{source.name}-{facts.plan_id}",
        work_dir=f"{cache_dir(env)}/work/{source.name}-{configuration}",
        prefix=prefix,
        job=job,
        check_job=queueing.check_job,
        sbatch=facts.sbatch,
        ceilings=queueing.ceilings,
        targets=queueing.targets,
        worth_probing=queueing.worth_probing,
        sightings_dir=sightings_dir(env, facts.cluster) if job else None,
        memory_per_compiler_mb=_memory_per_compiler_mb(build),
        scratch=None if scratch == "none" else scratch,
        ccache=facts.tools.ccache,
        local_cpus=None if job else options.job.cpus_per_task or min(facts.site.job.cpus or 1, facts.cpus),
        umask=facts.umask,
        pythons=step_pythons(facts.python, facts.site),
        module_system=survey.modules.system,
        modules=base_first(survey.modules, facts.base_modules),
        before_modules={
            **before_modules(env, survey.modules, survey.read_by_modulefiles),
            **options.trusted.environment,
        },
        carried=from_shell,
        components=components,
        features=choice.features,
        environment=environment,
        driver=driver,
        cmake=cmake,
        pip=pip,
        gpu_archs=gpu_archs,
        are_gpu_archs_stated=bool(build.gpu_archs),
        toolkit=reach,
        required_paths=_required_paths(facts, build, environment.links_prefix),
        expected_libraries=expected_libraries(binding),
        expected_headers=expected_headers(binding),
        expected_traces=expected_traces(build, source),
        modulefile=modulefile,
        record_file=f"{records_dir(env)}/{source.name}-{digest(prefix)}.json",
        recorded_modules=tuple(
            RecordedModule(
                m.name,
                m.file,
                facts.module_checksums.get(m.name),
                m.requested,
                m.name in modulefile.depends_on,
                m.name in chosen,
            )
            for m in survey.modules.modules
        ),
        explain_rules=facts.site.rules,
        site=site,
        chosen=facts.chosen,
        options=options,
        findings=(),
    )
    findings = [
        *check_module_rules(survey.modules.names, facts.site.modules),
        *check_build(build, environment, facts.tools, targets),
        *check_exported_archs(build),
        *check_can_be_planned(build, source),
        *check_python_environment(build),
        *queueing.findings,
        *check_several_gpus(build, driver, gpu_archs, targets),
        *check_text(plan),
    ]
    return replace(plan, findings=worst_first(overruled(findings, options.ignore)))


def wanted_downloads(facts: Facts, options: Options) -> list[tuple[Download, bool]]:
    """Those that configuring is likely to reach and the user has not supplied, each with whether it surely does."""
    build = _decide(facts, options)
    wanted = []
    for download in facts.source.downloads:
        is_reached = build.choice.reaches(download.guards)
        is_likely = is_reached is not False and all(map(build.choice.values.get, download.options))
        if is_likely and f"FETCHCONTENT_SOURCE_DIR_{download.name.upper()}" not in options.decided:
            wanted.append((download, bool(is_reached)))
    return wanted


def _decide(facts: Facts, options: Options) -> Build:
    named = named_partitions(options.job.partition, facts.partitions) if facts.partitions is not None else []
    return decide(facts.survey, options, facts.source, take_aim(facts.survey, options, named, facts.knowledge))


def _queueing(facts: Facts, build: Build) -> tuple[Queueing, list[TargetGpu]]:
    """What is asked of Slurm, and the GPUs that the build is then for."""
    if facts.partitions is None:
        gpus = [TargetGpu(gpu.arch, f"this machine's {gpu.name}", driver=gpu.driver) for gpu in facts.local_gpus]
        return Queueing(findings=_without_slurm(build.options)), gpus
    given = with_personal_account(build.options.job, facts.site, facts.survey.env)
    queueing = queue_for(build, given, facts.partitions, facts.site, facts.knowledge)
    name, env = f"hpcinstall-{facts.source.name}-{facts.plan_id}", facts.survey.env
    assert queueing.job
    findings = [*queueing.findings, *check_sbatch_variables(queueing.job, env)]
    # A node submits the check job, and knows nothing of this shell.
    check_job = queueing.check_job and replace(with_personal_defaults(queueing.check_job, env), job_name=name)
    named_jobs = replace(queueing, job=replace(queueing.job, job_name=name), check_job=check_job, findings=findings)
    return named_jobs, target_gpus(queueing.targets)


def _memory_per_compiler_mb(build: Build) -> int:
    """Rough figures. One nvcc takes gigabytes, and more with PyTorch's headers."""
    return 1000 * (2 if build.toolkit else 1) * (2 if build.demands("torch") else 1)


def _without_slurm(options: Options) -> list[Finding]:
    for_slurm = [f"--{option}" for option in options.job.options() if option != "cpus-per-task"]
    for_slurm += ["--build-partition"] * bool(options.build_partition)
    if for_slurm and not options.local:
        raise refusal(
            "slurm-unreachable",
            f"{for_slurm[0]} is for Slurm, and there is none here\nsbatch is not on PATH, or knows no cluster",
            "run this on a login node (some sites need `module load slurm`), or add --local",
        )
    if not options.local:
        return [Finding("no-slurm", "note", "there is no Slurm here, so the build runs on this machine")]
    return [Finding("no-slurm", "note", f"{option} does nothing with --local") for option in for_slurm]


def _required_paths(facts: Facts, build: Build, links_prefix: str | None) -> tuple[str, ...]:
    """What must be on the node. Without a loaded library there, a build would take the system's in silence."""
    source = facts.source
    top = os.path.normpath(f"{source.root}/{source.subdir}/{'CMakeLists.txt' * (source.build_system == 'cmake')}")
    paths = [top, facts.tools.cmake if source.cmake_tops else None, links_prefix, *facts.downloads.values()]
    paths += [build.survey.python.program] if build.survey.python else []
    for name, found in build.offered.items():
        if name in build.enabled or name in source.languages:
            paths += [*found.libraries, *found.include_dirs, *(found.programs.get(p) for p in ("nvcc", "compiler"))]
    return tuple(dict.fromkeys(filter(None, paths)))
