"""The click commands, and all printing. Commands import what they need late, to keep --help quick."""

from __future__ import annotations

import click

from hpcinstall import __version__
from hpcinstall.cli import building, inspecting, judging, keeping, probing, sites, watching


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="hpcinstall")
def main() -> None:
    """Build GPU software on a Slurm cluster from the modules you have loaded.

    \b
    Example:
      module load cuda nccl openblas
      hpcinstall install ./solver -p hopper
    """


for command in (
    *(inspecting.detect, inspecting.env),
    *(building.plan, building.install, building.submit, building.rebuild),
    *(judging.verify, judging.explain, keeping.list_, keeping.uninstall, keeping.clean),
    *(watching.status, watching.cancel, watching.shell, watching.logs, probing.probe, sites.site),
):
    main.add_command(command)
