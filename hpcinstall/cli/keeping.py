"""list, uninstall and clean."""

from __future__ import annotations

import os
from dataclasses import asdict

import click

from hpcinstall.cli import completion
from hpcinstall.cli.layout import heading, table
from hpcinstall.cli.options import json_option, which_prefix_option
from hpcinstall.cli.output import reporting


@click.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show what is installed, and what has gone stale.

    \b
    Example:
      hpcinstall list
    """
    from hpcinstall.hardware.archs import arch_name
    from hpcinstall.workflow.installs import read_installs

    with reporting(as_json, installs=[]) as output:
        installs, findings = read_installs(os.environ)
        entries = [(install.record, install.staleness()) for install in installs]
        rows = [
            [
                r.module,
                "stale" if why else "ok",
                " ".join(map(arch_name, r.gpu_archs)),
                (r.installed_at or "")[:10],
                r.prefix,
            ]
            for r, why in entries
        ]
        titles = heading("module", "state", "GPU", "installed", "prefix") if rows else []
        lines = table([*titles, *rows], indent="")
        if titles:
            output.say(next(lines))
        for (record, reasons), line in zip(entries, lines):
            output.say(line)
            if reasons:
                output.say(f"  {'; '.join(reasons)}\n  fix: hpcinstall rebuild {record.module}")
        if not entries:
            output.say("nothing is installed")
        output.findings(findings)
        listed = [{**asdict(record), "stale": bool(reasons), "stale_because": reasons} for record, reasons in entries]
        output.json({"installs": listed, "findings": findings})


@click.command()
@click.argument("name", shell_complete=completion.INSTALLS)
@which_prefix_option
@json_option
def uninstall(name: str, prefix: str | None, as_json: bool) -> None:
    """Remove an install's files and modulefile, and no other file.

    \b
    Example:
      hpcinstall uninstall solver/1.2
    """
    from hpcinstall.workflow import installs

    with reporting(as_json) as output:
        install = installs.find_install(name, prefix, os.environ)
        findings = installs.uninstall(install, os.environ)
        output.findings(findings)
        output.say(f"removed {install.record.module} from {install.record.prefix}")
        output.json({"name": install.record.name, "prefix": install.record.prefix, "findings": findings})


@click.command()
@click.option("-n", "--dry-run", is_flag=True, help="Only say what would be removed.")
@json_option
def clean(dry_run: bool, as_json: bool) -> None:
    """Free the work directories and sources that no job is using.

    Installs, plans and their logs stay.

    \b
    Example:
      hpcinstall clean --dry-run
    """
    from hpcinstall.workflow import cleaning

    with reporting(as_json) as output:
        done = cleaning.clean(os.environ, dry_run)
        for folder in done.removed:
            output.say(f"{'would remove' if dry_run else 'removed'} {folder}")
        for folder in done.in_use:
            output.say(f"kept {folder}, which a job is using")
        output.say(f"{done.freed_bytes / 2**20:.0f} MiB {'can be' if dry_run else 'were'} freed")
        output.json({**asdict(done), "findings": []})
