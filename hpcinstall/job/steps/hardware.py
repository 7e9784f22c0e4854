"""The node, its GPU and its CPU."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from hpcinstall.findings import Finding
from hpcinstall.job.steps import Arguments, listed, one, step


@step("--ignore", "paths", node=str, prefix=Path)
def check_node(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job import node

    return node.check_node(a.node, a.prefix, a.paths)


@step(
    "--ignore --toolkit --can-build --oldest-driver --remember --gres --targets --built",
    node=str,
    maker=str,
    archs=listed,
)
def detect_gpu(a: Arguments) -> Sequence[Finding]:
    """`archs` are the user's, unless --targets gives the nodes that they were inferred from."""
    from hpcinstall.hardware.fit import ToolkitReach
    from hpcinstall.job import node, probe

    reach = ToolkitReach(one(a.toolkit) or "?", tuple(listed(one(a.can_build))), one(a.oldest_driver))
    targets = node.read_targets(Path(a.targets[0])) if a.targets else None
    seen = node.choose_gpu_archs(a.node, a.archs, os.environ, reach, a.maker, targets, is_built=bool(a.built))
    if a.remember and seen.gpus:
        probe.remember_gpus(Path(a.remember[0]), a.node, one(a.gres), seen.gpus)
    print(f"{a.node}: {seen.description or 'no GPU'}; building for {', '.join(seen.archs)}", file=sys.stderr)
    print("gpu", json.dumps(seen.description))
    print("gpu_archs", ",".join(seen.archs))
    return seen.findings


@step("--ignore --remember --targets --skip", node=str, work=Path, source=Path, compiler=str, version=str)
def fit_cpu(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.hardware.cpu import detect_cpu
    from hpcinstall.job import native, node, probe

    cpu = detect_cpu()
    if a.remember:
        probe.remember_system(Path(a.remember[0]), a.node, cpu)
    others = node.other_targets(a.node, node.read_targets(Path(a.targets[0]))) if a.targets else []
    wish = native.Wish(a.source, a.skip, os.environ)
    flag, findings = native.fit_cpu(a.node, cpu, others, a.work, wish, (a.compiler, a.version))
    print("native", flag)
    return findings


@step(copy=Path, flag=str)
def replace_native(a: Arguments) -> None:
    from hpcinstall.job import native

    native.replace_in_copy(a.copy, a.flag)


@step("--ignore", log=Path, offset=int, work=Path, flag=str)
def catch_native(a: Arguments) -> Sequence[Finding]:
    from hpcinstall.job import native

    return native.catch_what_is_left(a.log, a.offset, a.work, a.flag)


@step("--gres --index", node=str, folder=Path)
def probe(a: Arguments) -> None:
    from hpcinstall.job.probe import look_around

    look_around(a.folder, a.node, one(a.gres), one(a.index), os.environ)
