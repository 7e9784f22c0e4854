"""Which GPUs a build is aimed at, as far as the login node can tell."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Optional

from hpcinstall.hardware.archs import is_amd, parse_archs
from hpcinstall.hardware.names import arch_named_by, cray_accelerator
from hpcinstall.planner.inputs import Options, Survey
from hpcinstall.slurm.fitting import nodes_for
from hpcinstall.slurm.model import JobRequest, Partition


@dataclass(frozen=True)
class Aim:
    gpu_archs: tuple[str, ...] = ()  # empty: the job asks its node
    reason: Optional[str] = None  # how the user aimed at a GPU, if they did. That asks for the toolkit.
    toolkit: Optional[str] = None  # that those GPUs need, where it is known


@dataclass(frozen=True)
class TargetGpu:
    arch: str
    description: str
    option: Optional[str] = None  # that would ask Slurm for this kind alone
    driver: Optional[str] = None


def take_aim(survey: Survey, options: Options, named: Sequence[Partition] = ()) -> Aim:
    """`named` are the partitions of -p."""
    stated = _stated_archs(options)
    listed = [gpu.arch for gpu in named_gpus(options.job, named)]
    cray = cray_accelerator(survey.env)
    # A site may load one craype-accel module for all, and also have other GPUs.
    archs = stated or (cray if set(listed) <= set(cray) else ())
    accel_modules = [m.name for m in survey.modules.modules if m.requested and "CRAY_ACCEL_TARGET" in m.gave]
    nodes = [node for partition in named for node in partition.node_types]
    reason = None
    if stated:
        reason = "a GPU architecture is given"
    elif options.job.asks_for_gpu:
        reason = "the job asks for a GPU"
    # A partition for all kinds of work is no GPU partition, even if some of its nodes have one.
    elif nodes and all(node.has_gpu for node in nodes):
        reason = f"{options.job.partition} is a GPU partition"
    elif cray and accel_modules:
        reason = f"{accel_modules[0]} is loaded"
    toolkits = {"rocm" if is_amd(arch) else "cuda" for arch in archs or listed}
    return Aim(archs, reason, toolkits.pop() if len(toolkits) == 1 else None)


def named_gpus(request: JobRequest, partitions: Sequence[Partition]) -> list[TargetGpu]:
    """The kinds that this job could be given, where their Gres type or their node's features tell."""
    wanted = {kind for kind, _ in request.gpus_wanted if kind}
    gpus: dict[str, TargetGpu] = {}
    for partition in partitions:
        for node in filter(lambda node: node.has_gpu, nodes_for(request, [partition])):
            for kind in wanted.intersection(node.gpus) or node.gpus or ("",):
                # Features describe the whole node, which may have two kinds.
                by_feature = arch_named_by(node.features) if len(node.gpus) < 2 else None
                if arch := arch_named_by([kind]) or by_feature:
                    name = kind or next(f for f in node.features if arch_named_by([f]))
                    option = f"--gres gpu:{kind}:1" if kind else f"-C {name}"
                    gpus.setdefault(arch, TargetGpu(arch, f"the {name} of partition {partition.name}", option))
    return list(gpus.values())


def _stated_archs(options: Options) -> tuple[str, ...]:
    """From --gpu-arch, or from CMake's own ways to say it."""
    names = ("CMAKE_CUDA_ARCHITECTURES", "CMAKE_HIP_ARCHITECTURES")
    listed = next(filter(None, [*map(options.decided.get, names), options.decided.get("CUDAARCHS")]), None)
    if listed and not options.gpu_archs:
        with suppress(ValueError):  # "native" and "all" name none
            return parse_archs(listed.replace("-virtual", ""))
    return options.gpu_archs
