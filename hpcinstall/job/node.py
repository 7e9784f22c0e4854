"""Is this node fit for the build, and which GPU is it for?"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hpcinstall.files import why_not_writable
from hpcinstall.findings import Finding, refusal
from hpcinstall.hardware.archs import arch_number, runs_on
from hpcinstall.hardware.gpu import NoGpuError, detect_gpus


@dataclass(frozen=True)
class GpuChoice:
    archs: Sequence[str]
    description: str | None
    findings: Sequence[Finding] = ()


def check_node(node: str, prefix: Path, paths: Sequence[str]) -> list[Finding]:
    findings = []
    if missing := [path for path in paths if not os.path.exists(path)]:
        findings.append(
            Finding(
                "missing-on-node",
                "error",
                "\n".join([f"{node} lacks files that the login node has", *missing]),
                "use modules and directories on a file system that the nodes share, and plan again",
            )
        )
    if reason := why_not_writable(prefix):
        message = f"{node} cannot write to the prefix {prefix}\n{reason}"
        findings.append(
            Finding("not-writable", "error", message, "plan again with a --prefix that the nodes can write to")
        )
    return findings


def choose_gpu_archs(node: str, given: Sequence[str], env: Mapping[str, str]) -> GpuChoice:
    """Those of --gpu-arch, else the node's. There is no stock list to fall back on."""
    try:
        gpus = detect_gpus(env)
    except NoGpuError as error:
        if given:
            return GpuChoice(given, None)
        raise refusal(
            "no-gpu-detected",
            f"this is a GPU build, and {node} shows no GPU to build for\n{error}",
            "plan again with -p and a GPU partition, or name the GPU: --gpu-arch 80 for an A100, 90 for an H100",
        ) from None
    unserved = [gpu for gpu in gpus if given and not any(runs_on(arch, gpu.arch) for arch in given)]
    warnings = [
        Finding(
            "wrong-gpu-arch",
            "warning",
            f"code for {', '.join(given)} will not run on the {gpu} of {node}",
            f"to run it here too, plan again with --gpu-arch {','.join([*given, gpu.arch])}",
        )
        for gpu in unserved
    ]
    return GpuChoice(given or sorted({gpu.arch for gpu in gpus}, key=arch_number), "; ".join(map(str, gpus)), warnings)
