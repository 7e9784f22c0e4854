"""`plan`: read everything, decide, and write the plan directory if nothing stands against it."""

from __future__ import annotations

import os
import secrets
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from hpcinstall.components.compilers import find_build_tools
from hpcinstall.files import why_not_writable
from hpcinstall.findings import Finding, has_error, overruled, worst_first
from hpcinstall.planner.assemble import Facts, make_plan
from hpcinstall.planner.inputs import Options
from hpcinstall.planner.plan import Plan
from hpcinstall.render.directory import PlanDirectory
from hpcinstall.site.load import load_site
from hpcinstall.slurm.commands import read_partitions
from hpcinstall.source.tree import read_source
from hpcinstall.workflow.jobs import refuse_if_active
from hpcinstall.workflow.survey import take_survey


def plan_build(source_path: str, options: Options, shell: Mapping[str, str]) -> Plan:
    """The plan directory is written only if the plan has no error among its findings."""
    source = read_source(source_path, options.source_subdir)
    site = load_site(options.site)
    survey = take_survey(options, shell)
    partitions = None if options.local else read_partitions(shell, include_hidden=bool(options.job.partition))
    tools = find_build_tools(survey.env)
    cpus = len(os.sched_getaffinity(0))
    facts = Facts(survey, source, tools, site, partitions, sys.executable, secrets.token_hex(4), _umask(), cpus)
    plan = make_plan(facts, options)

    directory = PlanDirectory(Path(plan.plan_dir))
    obstacles = [*overruled(_unwritable_places(plan), options.ignore), *_foreign_files(directory)]
    plan = replace(plan, findings=worst_first([*plan.findings, *obstacles]))
    if not has_error(plan.findings):
        if directory.plan_file.exists():
            refuse_if_active(directory, directory.read(), shell)
        directory.write(plan)
    return plan


def _umask() -> int:
    mask = os.umask(0o077)  # it can be read only by setting it
    os.umask(mask)
    return mask


def _unwritable_places(plan: Plan) -> Iterator[Finding]:
    places = [
        ("prefix", plan.prefix, "give a directory of your own, for example: --prefix ~/software/" + plan.name),
        ("plan directory", plan.plan_dir, "give a directory of your own with --out"),
        (
            "work directory",
            plan.work_dir,
            "export XDG_CACHE_HOME=DIR, with a directory of your own that the nodes share",
        ),
    ]
    for role, path, fix in places:
        if reason := why_not_writable(path):
            yield Finding("not-writable", "error", f"cannot write to the {role} {path}\n{reason}", fix)


def _foreign_files(directory: PlanDirectory) -> Iterator[Finding]:
    if os.path.isdir(directory.path) and not directory.plan_file.exists() and os.listdir(directory.path):
        message = f"{directory.path} holds other files, and is no plan directory"
        yield Finding("bad-plan", "error", message, "give --out a new or empty directory")
