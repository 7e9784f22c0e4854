"""The command line of steps.pyz, which job.sbatch calls.

Standard output is for the script, in lines of "KEY VALUE". Standard error is the job's log.
It uses argparse, since a node has no click. The steps that need pyelftools are imported late, for it is slow.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from hpcinstall.findings import Finding, FindingError, finding_for_os_error, has_error, overruled, worst_first
from hpcinstall.hardware.fit import ToolkitReach


def main() -> None:
    if sys.version_info < (3, 9):  # noqa: UP036 - the node's interpreter is not ours to choose
        sys.exit("hpcinstall needs Python 3.9 or newer")
    arguments = _parser().parse_args()
    try:
        findings = overruled(_run_step(arguments), getattr(arguments, "ignore", ()))
    except FindingError as error:
        findings = list(error.findings)
    except OSError as error:
        findings = [finding_for_os_error(error)]
    for finding in worst_first(findings):
        print(finding, file=sys.stderr)
        print("finding", json.dumps(asdict(finding)))
    if not has_error(findings):
        print("succeeded")


def _run_step(a: argparse.Namespace) -> Sequence[Finding]:
    from hpcinstall.job import nested, node, work_dir

    if a.step == "check-node":
        return node.check_node(a.node, a.prefix, a.paths)
    if a.step == "detect-gpu":
        toolkit = ToolkitReach(a.toolkit, tuple(a.can_build), a.oldest_driver)
        seen = node.choose_gpu_archs(a.node, a.archs, os.environ, toolkit)
        print(f"{a.node}: {seen.description or 'no GPU'}; building for {', '.join(seen.archs)}", file=sys.stderr)
        print("gpu", json.dumps(seen.description))
        print("gpu_archs", ",".join(seen.archs))
        return seen.findings
    if a.step == "audit":
        from hpcinstall.job.audit import Expectations, audit

        expected = Expectations(_pairs(a.expect), _pairs(a.header), _pairs(a.switch), a.links, a.own, a.given)
        findings = audit(a.build, expected, may_retry=a.attempt < 3)
        print("configure_again", findings is None)
        return findings or ()
    if a.step == "explain":
        from hpcinstall.explain.first_error import explain_failure

        return [explain_failure(a.stage, a.log, a.offset)]
    if a.step == "verify":
        from hpcinstall.verify.staged import verify_staged

        return verify_staged(a.staging, a.prefix, a.archs, _pairs(a.expect))
    if a.step == "stage-nested":
        return nested.stage_nested_installs(a.build, a.staging, a.prefix)
    if a.step == "mend-rpaths":
        from hpcinstall.job.rpaths import mend_rpaths

        mend_rpaths(a.staging, a.prefix, a.drop)
    elif a.step == "publish":
        from hpcinstall.job.publish import publish

        publish(a.staging, a.prefix)
    elif a.step == "lock":
        from hpcinstall.job.lock import acquire

        acquire(a.lock, a.node, a.pid)
    elif a.step == "copy-source":
        work_dir.copy_source(a.source, a.copy, a.skip)
    elif a.step == "prepare":
        work_dir.prepare_build(a.source, a.build, a.prefix, a.toolchain, a.toolchain_copy, a.skip)
    return ()


def _pairs(texts: Sequence[str]) -> dict[str, str]:
    return dict(text.split("=", 1) for text in texts)


def _parser() -> argparse.ArgumentParser:
    def archs(text: str) -> list[str]:
        return [arch for arch in text.split(",") if arch]

    parser = argparse.ArgumentParser(prog="steps.pyz")
    steps = parser.add_subparsers(dest="step", required=True)

    def add(name: str, repeated: Sequence[str] = (), **positional: object) -> argparse.ArgumentParser:
        step = steps.add_parser(name)
        for argument, kind in positional.items():
            step.add_argument(argument, type=kind)  # type: ignore[arg-type]
        for option in repeated:
            step.add_argument(option, action="append", default=[])
        return step

    add("check-node", ["--ignore"], node=str, prefix=Path).add_argument("paths", nargs="+")
    detect = add("detect-gpu", ["--ignore"], node=str, archs=archs)
    detect.add_argument("--toolkit", default="?")
    detect.add_argument("--can-build", type=archs, default=[])
    detect.add_argument("--oldest-driver")
    add("lock", lock=Path, node=str, pid=int)
    add("copy-source", ["--skip"], source=Path, copy=Path)
    add("prepare", ["--skip"], source=Path, build=Path, prefix=Path, toolchain=Path, toolchain_copy=Path)
    lists = ["--ignore", "--expect", "--header", "--switch", "--own", "--given"]
    add("audit", lists, build=Path, attempt=int).add_argument("--links")
    add("explain", stage=str, log=Path, offset=int)
    add("stage-nested", build=Path, staging=Path, prefix=Path)
    add("mend-rpaths", ["--drop"], staging=Path, prefix=Path)
    add("verify", ["--ignore", "--expect"], staging=Path, prefix=Path, archs=archs)
    add("publish", staging=Path, prefix=Path)
    return parser
