"""`plan`: read everything, decide, and write the plan directory if nothing stands against it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hpcinstall.derived import save_what_was_made
from hpcinstall.fetch.obtain import obtain
from hpcinstall.fetch.snapshots import scratch
from hpcinstall.findings import Finding, has_error, overruled, worst_first
from hpcinstall.folders import cache_dir
from hpcinstall.planner.assemble import make_plan, wanted_downloads
from hpcinstall.planner.inputs import Options
from hpcinstall.planner.plan import Plan
from hpcinstall.process import which
from hpcinstall.render.directory import PlanDirectory
from hpcinstall.site.load import load_site
from hpcinstall.site.model import Site
from hpcinstall.source.tree import read_source
from hpcinstall.workflow.builds import note_build
from hpcinstall.workflow.downloads import fetch_downloads
from hpcinstall.workflow.drafting import Drafter
from hpcinstall.workflow.jobs import refuse_if_active
from hpcinstall.workflow.places import check_places
from hpcinstall.workflow.probing import PATIENCE_MINUTES, Cluster, probe
from hpcinstall.workflow.project_file import with_project_file
from hpcinstall.workflow.site_shell import with_base_modules
from hpcinstall.workflow.survey import python_version, wish_of


def plan_build(
    typed_source: str,
    options: Options,
    shell: Mapping[str, str],
    say_probing: Callable[[str], None] | None = None,
    site: Site | None = None,
) -> Plan:
    """The plan directory is written only if the plan has no error among its findings.

    With `say_probing`, the nodes whose GPU the plan needs to know are probed first.
    """
    site = site or load_site(options.site, shell)
    store = Path(cache_dir(shell), "sources")
    shell, troubles = with_base_modules(site, site.modules.base, shell)
    is_from_pypi = typed_source.startswith("pypi:")
    tree = obtain(typed_source, options.patches, store, shell, python_version(options, shell) if is_from_pypi else None)
    options = with_project_file(tree.root, options, shell, bool(which("sbatch", shell)) and not options.local)
    source = read_source(tree.root, options.source_subdir, wish_of(options, site, shell, is_from_pypi))
    source = replace(source, version=source.version or options.version or tree.version)
    cluster = None if options.local else Cluster.find(options.job, site, shell, options.build_partition)
    drafter = Drafter(tree, source, site, options, shell, cluster)

    draft = drafter.draft()
    unprobed: Sequence[Finding] = ()
    is_sound = not has_error(
        finding for finding in (*draft.plan.findings, *draft.findings) if finding.id != "unknown-gpu"
    )
    if cluster and say_probing and draft.plan.worth_probing and is_sound:
        found = probe(cluster, draft.plan.worth_probing, options.job, say_probing, PATIENCE_MINUTES)
        unprobed = [replace(finding, severity="warning") for finding in found]
        draft = drafter.draft()
    plan, facts, survey = draft.plan, draft.facts, draft.facts.survey
    unfetched: Sequence[Finding] = ()
    if source.downloads and not has_error(plan.findings):
        downloads, unfetched = fetch_downloads(
            wanted_downloads(facts, options), store, survey.env, site.network.is_cut_off and bool(plan.job)
        )
        plan = make_plan(replace(facts, downloads=downloads), options) if downloads else plan

    directory = PlanDirectory(Path(plan.plan_dir))
    obstacles = [*check_places(plan, source.compiled_files, shell), *_foreign_files(directory), *unfetched, *unprobed]
    findings = [
        *overruled([*draft.findings, *troubles], options.ignore),
        *drafter.with_fixes(plan.findings, facts),
        *overruled(obstacles, options.ignore),
    ]
    plan = replace(plan, findings=worst_first(findings))
    if has_error(plan.findings):
        return plan
    if directory.plan_file.exists():
        refuse_if_active(directory, directory.read(), shell)
    if not (plan.pip and survey.python):
        _write(directory, plan, None, shell)
        return plan
    from hpcinstall.workflow.wheels import gather_wheels

    with scratch(store) as folder:
        lacking = overruled(gather_wheels(plan, survey.python, folder / "wheels", survey.env), options.ignore)
        plan = replace(plan, findings=worst_first([*plan.findings, *lacking]))
        if not has_error(plan.findings):
            _write(directory, plan, folder / "wheels", shell)
    return plan


def _write(directory: PlanDirectory, plan: Plan, wheels: Path | None, shell: Mapping[str, str]) -> None:
    directory.write(plan, wheels)
    note_build(plan, shell)
    save_what_was_made()


def _foreign_files(directory: PlanDirectory) -> Iterator[Finding]:
    if os.path.isdir(directory.path) and not directory.plan_file.exists() and os.listdir(directory.path):
        message = f"{directory.path} holds other files, and is no plan directory"
        yield Finding("bad-plan", "error", message, "give --out a new or empty directory")
