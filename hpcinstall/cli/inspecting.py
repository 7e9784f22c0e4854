"""detect and env."""

from __future__ import annotations

import os
import sys
from typing import Any

import click

from hpcinstall.cli.options import build_options, environment_option, json_option, module_option, to_options
from hpcinstall.cli.output import reporting
from hpcinstall.findings import has_error


@click.command()
@module_option
@environment_option
@json_option
def detect(as_json: bool, **values: Any) -> None:
    """Show what the loaded modules give, and where from.

    \b
    Example:
      hpcinstall detect -m cuda/12.4 -m nccl
    """
    from hpcinstall.cli.reports import detection_json, detection_text
    from hpcinstall.planner.environment import build_environment
    from hpcinstall.workflow.survey import take_survey

    options = to_options(values)
    with reporting(as_json, **detection_json(None, (), {}, {})) as output:
        survey = take_survey(options, os.environ)
        found = (survey.modules.system, survey.modules.names, survey.stack.components)
        if as_json:
            output.json(detection_json(*found, build_environment(survey, options).variables, survey.stack.findings))
        else:
            output.say(detection_text(*found))
        output.findings(survey.stack.findings)


@click.command()
@click.argument("source", required=False)
@module_option
@build_options
@json_option
def env(source: str | None, as_json: bool, **values: Any) -> None:
    """Print a build's variables as shell exports.

    With SOURCE, the toolchain file that they name also sets the project's switches.

    \b
    Example:
      eval "$(hpcinstall env --gpu-arch 90)"
      cmake -S solver -B build && cmake --build build
    """
    from hpcinstall.cli.reports import detection_json
    from hpcinstall.render.text import shell_exports
    from hpcinstall.workflow.by_hand import environment_by_hand
    from hpcinstall.workflow.survey import take_survey

    options = to_options(values)
    with reporting(as_json, **detection_json(None, (), {}, {})) as output:
        survey = take_survey(options, os.environ)
        variables, findings = environment_by_hand(source, options, survey, os.environ)
        output.findings(findings)
        output.json(
            detection_json(survey.modules.system, survey.modules.names, survey.stack.components, variables, findings)
        )
        if has_error(findings):
            sys.exit(1)
        if not as_json:
            click.echo(os.fsencode(shell_exports(variables, options.modules)), nl=False)
