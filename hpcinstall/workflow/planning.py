"""`plan`: read everything, decide, and write the plan directory if nothing stands against it."""

from __future__ import annotations

import os
import secrets
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hpcinstall.fetch.obtain import obtain
from hpcinstall.fetch.snapshots import scratch
from hpcinstall.findings import Finding, has_error, overruled, worst_first
from hpcinstall.hardware.gpu import Gpu, NoGpuError, detect_gpus
from hpcinstall.hardware.sightings import recall
from hpcinstall.job.manifest import fingerprint
from hpcinstall.planner.assemble import Facts, make_plan, wanted_downloads
from hpcinstall.planner.inputs import Options, Survey
from hpcinstall.planner.locations import cache_dir
from hpcinstall.planner.plan import Plan
from hpcinstall.process import which
from hpcinstall.render.directory import PlanDirectory
from hpcinstall.site.load import load_site
from hpcinstall.slurm.commands import cluster_name, read_partitions
from hpcinstall.source.tree import read_source
from hpcinstall.workflow.builds import note_build
from hpcinstall.workflow.downloads import fetch_downloads
from hpcinstall.workflow.jobs import refuse_if_active
from hpcinstall.workflow.mending import with_module_fixes
from hpcinstall.workflow.places import check_places
from hpcinstall.workflow.probing import PATIENCE_MINUTES, Cluster, probe
from hpcinstall.workflow.survey import take_survey, tools_for, wish_of
from hpcinstall.workflow.wheels import gather_wheels


def plan_build(
    typed_source: str, options: Options, shell: Mapping[str, str], say_probing: Callable[[str], None] | None = None
) -> Plan:
    """The plan directory is written only if the plan has no error among its findings.

    With `say_probing`, the nodes whose GPU the plan needs to know are probed first.
    """
    site = load_site(options.site)
    store = Path(cache_dir(shell), "sources")
    tree = obtain(typed_source, options.patches, store, shell)
    source = read_source(tree.root, options.source_subdir, wish_of(options, shell, typed_source.startswith("pypi:")))
    source = replace(source, version=source.version or options.version or tree.version)
    survey = take_survey(options, shell, source)
    qos = options.job.qos or site.job.qos or shell.get("SBATCH_QOS")
    is_named = bool(options.job.partition or options.build_partition or site.build.partition)
    partitions = None if options.local else read_partitions(shell, is_named, qos)
    cluster = Cluster(cluster_name(shell), partitions, site, shell) if partitions is not None else None
    facts = Facts(
        survey=survey,
        source=source,
        tree=tree,
        tools=tools_for(source, survey.env),
        site=site,
        partitions=partitions,
        python=sys.executable,
        plan_id=secrets.token_hex(4),
        umask=_umask(),
        cpus=len(os.sched_getaffinity(0)),
        module_checksums={m.name: fingerprint(Path(m.file).resolve()) for m in survey.modules.modules if m.file},
        local_gpus=_local_gpus(survey) if partitions is None and source.uses else (),
        cluster=cluster.name if cluster else "",
        sbatch=which("sbatch", shell),
        sightings=recall(Path(cluster.sightings_dir)) if cluster else (),
    )
    plan = make_plan(facts, options)
    unprobed: Sequence[Finding] = ()
    is_sound = not has_error(finding for finding in plan.findings if finding.id != "unknown-gpu")
    if cluster and say_probing and plan.worth_probing and is_sound:
        found = probe(cluster, plan.worth_probing, options.job, say_probing, PATIENCE_MINUTES)
        unprobed = [replace(finding, severity="warning") for finding in found]
        facts = replace(facts, sightings=recall(Path(cluster.sightings_dir)))
        plan = make_plan(facts, options)
    unfetched: Sequence[Finding] = ()
    if source.downloads and not has_error(plan.findings):
        downloads, unfetched = fetch_downloads(wanted_downloads(facts, options), store, survey.env)
        facts = replace(facts, downloads=downloads)
        plan = make_plan(facts, options) if downloads else plan

    def recheck(options: Options, env: Mapping[str, str]) -> tuple[Survey, Sequence[Finding]]:
        survey = take_survey(options, env, source)
        return survey, make_plan(replace(facts, survey=survey, tools=tools_for(source, survey.env)), options).findings

    directory = PlanDirectory(Path(plan.plan_dir))
    obstacles = [*check_places(plan, source.compiled_files, shell), *_foreign_files(directory), *unfetched, *unprobed]
    findings = [*with_module_fixes(plan.findings, survey, options, recheck), *overruled(obstacles, options.ignore)]
    plan = replace(plan, findings=worst_first(findings))
    if has_error(plan.findings):
        return plan
    if directory.plan_file.exists():
        refuse_if_active(directory, directory.read(), shell)
    if not (plan.pip and survey.python):
        directory.write(plan)
        note_build(plan, shell)
        return plan
    with scratch(store) as folder:
        lacking = overruled(gather_wheels(plan, survey.python, folder / "wheels", survey.env), options.ignore)
        plan = replace(plan, findings=worst_first([*plan.findings, *lacking]))
        if not has_error(plan.findings):
            directory.write(plan, folder / "wheels")
            note_build(plan, shell)
    return plan


def _local_gpus(survey: Survey) -> Sequence[Gpu]:
    with suppress(NoGpuError):  # the job says so, if it matters
        return detect_gpus(survey.env) if "cuda" in survey.stack.components else ()
    return ()


def _umask() -> int:
    mask = os.umask(0o077)  # it can be read only by setting it
    os.umask(mask)
    return mask


def _foreign_files(directory: PlanDirectory) -> Iterator[Finding]:
    if os.path.isdir(directory.path) and not directory.plan_file.exists() and os.listdir(directory.path):
        message = f"{directory.path} holds other files, and is no plan directory"
        yield Finding("bad-plan", "error", message, "give --out a new or empty directory")
