"""plan, submit and install."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hpcinstall.cli import completion
from hpcinstall.cli.options import json_option, plan_options, size_options, to_options
from hpcinstall.cli.output import Output, reporting, tell_laptop, typed_path
from hpcinstall.findings import FindingError, has_error

if TYPE_CHECKING:
    from hpcinstall.planner.inputs import Options
    from hpcinstall.planner.plan import Plan
    from hpcinstall.render.directory import PlanDirectory
    from hpcinstall.workflow.status import Status


@click.command()
@click.argument("source", shell_complete=completion.FILES)
@plan_options
@json_option
def plan(source: str, as_json: bool, **values: Any) -> None:
    """Write a plan directory, and submit nothing.

    SOURCE is a directory, an archive, a git URL with an optional @REF, or pypi:NAME==VERSION.

    \b
    Example:
      hpcinstall plan ./solver -p hopper --out plan --prefix ~/solver
      sbatch plan/job.sbatch
    """
    from hpcinstall.cli.reports import NOTHING_DETECTED, plan_json

    with reporting(as_json, **NOTHING_DETECTED) as output:
        planned = _plan_and_show(source, to_options(values), os.environ, output)
        output.findings(planned.findings)
        output.json(plan_json(planned))
        if has_error(planned.findings):
            output.offer_help(planned.site.help)
            sys.exit(1)
        script = typed_path(f"{planned.plan_dir}/job.sbatch")
        output.say(f"next: hpcinstall submit {typed_path(planned.plan_dir)}")
        output.say(f"  or: {'sbatch' if planned.job else 'bash'} {script}")


@click.command()
@click.argument("source", shell_complete=completion.FILES)
@plan_options
@click.option("--detach", is_flag=True, help="Return once the job is submitted.")
@json_option
def install(source: str, detach: bool, as_json: bool, **values: Any) -> None:
    """Plan, submit, and follow the job to its verdict.

    SOURCE is a directory, an archive, a git URL with an optional @REF, or pypi:NAME==VERSION.
    Ctrl-C stops the watching, not the job.

    \b
    Example:
      module load cuda nccl openblas
      hpcinstall install ./solver -p hopper
    """
    from hpcinstall.workflow.status import Status

    with reporting(as_json, **asdict(Status(state="failed", stage="plan"))) as output:
        _install(source, to_options(values), os.environ, detach, output)


@click.command()
@click.argument("name", shell_complete=completion.INSTALLS)
@plan_options
@click.option("--detach", is_flag=True, help="Return once the job is submitted.")
@json_option
def rebuild(name: str, detach: bool, as_json: bool, **values: Any) -> None:
    """Install something again, as it was installed.

    A module that is gone is replaced by its default. Options win over the recorded ones, but --prefix only says which
    install is meant.

    \b
    Example:
      hpcinstall rebuild solver -m cuda/12.6
    """
    from hpcinstall.workflow.installs import find_install, to_rebuild
    from hpcinstall.workflow.status import Status

    given = to_options(values)
    with reporting(as_json, **asdict(Status(state="failed", stage="plan"))) as output:
        source, options, env, notes = to_rebuild(find_install(name, given.prefix, os.environ).record, given, os.environ)
        output.findings(notes)
        _warn_of_a_sent_copy(source, output)
        _install(source, options, env, detach, output)


@click.command()
@click.argument("plan_path", metavar="PLAN", shell_complete=completion.PLANS)
@size_options
@json_option
def submit(plan_path: str, as_json: bool, **values: Any) -> None:
    """Start a plan's job.

    A plan can be submitted again: the build goes on from what is built. -t, -c and --mem change the plan.

    \b
    Example:
      hpcinstall submit plan && hpcinstall status plan --wait
    """
    from hpcinstall.cli.follow import show_submitted
    from hpcinstall.workflow.jobs import open_plan, refuse_if_active, resized
    from hpcinstall.workflow.status import Status

    with reporting(as_json, **asdict(Status(state="failed", stage="submit"))) as output:
        directory, planned = open_plan(plan_path, os.environ)
        refuse_if_active(directory, planned, os.environ)
        planned = resized(directory, planned, to_options(values).job, os.environ)
        _warn_of_a_sent_copy(planned.source.root, output)
        show_submitted(directory, planned, _start(directory, planned, output), output)


def _install(source: str, options: Options, env: Mapping[str, str], detach: bool, output: Output) -> None:
    from hpcinstall.cli.follow import show_submitted, watch
    from hpcinstall.render.directory import PlanDirectory

    planned = _plan_and_show(source, options, env, output, may_probe=True)
    if has_error(planned.findings):
        raise FindingError(*planned.findings, help_desk=planned.site.help)
    output.findings(planned.findings)
    directory = PlanDirectory(Path(planned.plan_dir))
    output.say(f"  plan: {typed_path(directory.path)}")
    started = _start(directory, planned, output)
    if detach:
        show_submitted(directory, planned, started, output)
    else:
        watch(directory, planned, started, output)


def _warn_of_a_sent_copy(source: str, output: Output) -> None:
    from hpcinstall.folders import sent_dir

    if source.startswith(f"{sent_dir(os.environ)}/"):
        output.say("this builds the copy that was sent last; to send your edits, give `install` again")


def _start(directory: PlanDirectory, planned: Plan, output: Output) -> Status:
    from hpcinstall.workflow.jobs import start

    if planned.pip:
        output.say("asking the package what it needs, and fetching that")
    return start(directory, planned, os.environ)


def _plan_and_show(
    source: str, options: Options, env: Mapping[str, str], output: Output, may_probe: bool = False
) -> Plan:
    from hpcinstall.cli.reports import plan_text
    from hpcinstall.planner.resources import AmbiguousPartitionError
    from hpcinstall.workflow.planning import plan_build

    say_probing = output.say if may_probe else None
    try:
        planned = plan_build(source, options, env, say_probing)
    except AmbiguousPartitionError as question:
        if output.as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise
        output.say(question.findings[0].message.replace("\n", "\n  "))
        tell_laptop(reads="lines")
        partition = click.prompt("Which one will the software run on?", type=click.Choice(question.choices))
        planned = plan_build(source, replace(options, job=replace(options.job, partition=partition)), env, say_probing)
    output.say(plan_text(planned))
    return planned
