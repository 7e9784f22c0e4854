"""status and logs."""

from __future__ import annotations

import os
import sys

import click

from hpcinstall.cli.options import json_option
from hpcinstall.cli.output import reporting


@click.command()
@click.argument("plan_path", metavar="PLAN")
@click.option("--wait", is_flag=True, help="Follow the job to its verdict.")
@json_option
def status(plan_path: str, wait: bool, as_json: bool) -> None:
    """Show the state of a plan's job.

    The exit status is 1 if it failed or was cancelled.

    \b
    Example:
      hpcinstall status plan --wait
    """
    from hpcinstall.cli.follow import show_status, watch
    from hpcinstall.workflow.jobs import current_status, open_plan

    with reporting(as_json) as output:
        directory, plan = open_plan(plan_path)
        if wait:
            watch(directory, plan, None, output)
        else:
            show_status(directory, plan, current_status(directory, plan, os.environ), output)


@click.command()
@click.argument("plan_path", metavar="PLAN")
@click.option("-f", "--follow", "keep_reading", is_flag=True, help="Keep printing until the job ends.")
def logs(plan_path: str, keep_reading: bool) -> None:
    """Print the log of a plan's job.

    \b
    Example:
      hpcinstall logs plan -f
    """
    from hpcinstall.cli.follow import INTERRUPTED
    from hpcinstall.workflow.build_log import GrowingLog
    from hpcinstall.workflow.jobs import follow, open_plan

    with reporting(as_json=False):
        directory, plan = open_plan(plan_path)
        log = GrowingLog(directory.log)
        try:
            for _ in follow(directory, plan, os.environ) if keep_reading else [None]:
                for chunk in log.new_chunks():
                    click.echo(chunk, nl=False)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        if not directory.log.exists():
            click.echo("there is no log: no job of this plan has started", err=True)
