"""Is this node fit for the build, and which GPU is it for?"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hpcinstall.files import why_not_writable
from hpcinstall.findings import Finding, is_out_of_room, refusal
from hpcinstall.hardware.archs import arch_number, best_code_for, runs_on
from hpcinstall.hardware.fit import ToolkitReach, needs_older_toolkit, old_driver_message, unbuildable_message
from hpcinstall.hardware.gpu import Gpu, NoGpuError, detect_gpus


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
    if error := why_not_writable(prefix):
        message = f"{node} cannot write to the prefix {prefix}\n{error.filename}: {error.strerror}"
        finding_id = "disk-full" if is_out_of_room(error) else "not-writable"
        findings.append(Finding(finding_id, "error", message, "plan again with a --prefix that the nodes can write to"))
    return findings


def choose_gpu_archs(node: str, given: Sequence[str], env: Mapping[str, str], toolkit: ToolkitReach) -> GpuChoice:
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
    own = sorted({best_code_for(gpu.arch, toolkit.gpu_archs) or gpu.arch for gpu in gpus}, key=arch_number)
    misfits = _misfits(node, [gpu for gpu in gpus if gpu not in unserved], toolkit)
    return GpuChoice(given or own, "; ".join(map(str, gpus)), [*misfits, *warnings])


def _misfits(node: str, gpus: Sequence[Gpu], toolkit: ToolkitReach) -> Iterator[Finding]:
    """What the login node could not tell, said before the build and not after it."""
    for gpu in gpus:
        if toolkit.gpu_archs and not best_code_for(gpu.arch, toolkit.gpu_archs):
            message = unbuildable_message(toolkit, f"the {gpu.name} of {node} (sm_{gpu.arch})")
            age = "an older" if needs_older_toolkit(gpu.arch, toolkit) else "a newer"
            fix = f"plan again with --gpu-arch {gpu.arch}, to be told of {age} CUDA module that can"
            yield Finding("arch-unsupported", "error", message, fix)
    if driver := next((gpu.driver for gpu in gpus if toolkit.is_too_new_for(gpu.driver)), None):
        fix = "load an older CUDA (`module avail cuda` lists them), and plan again"
        yield Finding("driver-too-old", "error", old_driver_message(toolkit, driver, node), fix)
