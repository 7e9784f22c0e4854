"""The command line of steps.pyz, which job.sbatch calls.

Standard output is for the script, in lines of "KEY VALUE". Standard error is the job's log.
"""

from __future__ import annotations

import json
import sys
from dataclasses import asdict

from hpcinstall.findings import FindingError, finding_for_os_error, has_error, overruled, worst_first
from hpcinstall.job.steps import PARSER, building, finishing, hardware  # noqa: F401 - they register their steps


def main() -> None:
    if sys.version_info < (3, 9):  # noqa: UP036 - the node's interpreter is not ours to choose
        sys.exit("hpcinstall needs Python 3.9 or newer")
    arguments = PARSER.parse_args()
    try:
        findings = overruled(arguments.step(arguments) or (), getattr(arguments, "ignore", ()))
    except FindingError as error:
        findings = list(error.findings)
    except OSError as error:
        findings = [finding_for_os_error(error)]
    for finding in worst_first(findings):
        print(finding, file=sys.stderr)
        print("finding", json.dumps(asdict(finding)))
    if not has_error(findings):
        print("succeeded")
