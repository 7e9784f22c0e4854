"""Choose the partition, and what to ask it for."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hpcinstall.findings import Finding, FindingError, refusal
from hpcinstall.site.model import JobDefaults
from hpcinstall.slurm.fitting import nodes_for
from hpcinstall.slurm.model import JobRequest, NodeType, Partition, format_minutes, parse_minutes

# Slurm's RealMemory defaults to 1 MB. A site that left it so does not schedule by memory.
_LEAST_REAL_MEMORY_MB = 1024


class AmbiguousPartitionError(FindingError):
    """Only the user can say where the software is to run. On a terminal, they are asked."""

    def __init__(self, headline: str, choices: Sequence[Partition]) -> None:
        self.choices = [partition.name for partition in choices]
        fix = f"choose one, for example: -p {self.choices[0]}"
        super().__init__(Finding("partition-ambiguous", "error", "\n".join([headline, *_listing(choices)]), fix))


def named_partitions(names: str | None, partitions: Sequence[Partition]) -> list[Partition]:
    """Those of -p, which may be a comma list."""
    by_name = {partition.name: partition for partition in partitions}
    wanted = names.split(",") if names else []
    for name in wanted:
        if name not in by_name:
            close = difflib.get_close_matches(name, by_name, n=1)
            raise refusal(
                "partition-unknown",
                "\n".join([f"there is no partition called {name}; sinfo lists:", *_listing(partitions)]),
                f"did you mean -p {close[0]}?" if close else "give one of these with -p",
            )
    return [by_name[name] for name in wanted]


def default_partition(partitions: Sequence[Partition], wants_gpu: bool) -> Partition:
    usable = [partition for partition in partitions if partition.is_up and partition.node_types]
    with_gpus = [partition for partition in usable if partition.has_gpu] if wants_gpu else []
    if len(with_gpus) > 1:
        raise AmbiguousPartitionError("this is a GPU build, and several partitions have GPUs", with_gpus)
    choices = with_gpus or [partition for partition in partitions if partition.is_default] or usable
    if not choices:
        raise refusal("partition-unknown", "sinfo lists no partition that is up", "name one with -p, or add --local")
    if len(choices) > 1:
        raise AmbiguousPartitionError("this cluster has no default partition", choices)
    return choices[0]


def job_request(given: JobRequest, site: JobDefaults, targets: Sequence[Partition], wants_gpu: bool) -> JobRequest:
    """What the user gave, then the site's defaults, cut down to what the partition can give."""
    nodes = [node for partition in targets for node in partition.node_types]
    request = _with_gpu(given, site, nodes) if wants_gpu else given
    nodes = nodes_for(request, targets) or nodes
    most_cpus = filter(None, (partition.max_cpus for partition in targets))
    cpus = given.cpus_per_task or max(1, min([site.cpus, *most_cpus, *(node.cpus // 2 for node in nodes)]))
    shares = (node.memory_mb * min(cpus, node.cpus) // node.cpus for node in nodes)
    per_cpu = min([site.memory_per_cpu_mb, *filter(None, (partition.max_memory_per_cpu_mb for partition in targets))])
    memory = min([cpus * per_cpu, *shares, *filter(None, (partition.max_memory_per_node_mb for partition in targets))])
    limit = min((partition.max_minutes for partition in targets if partition.max_minutes), default=None)
    too_long = limit is not None and (parse_minutes(site.time) or 0) > limit
    return replace(
        request,
        partition=",".join(partition.name for partition in targets),
        account=given.account or site.account,
        qos=given.qos or site.qos,
        cpus_per_task=cpus,
        mem=given.mem or (f"{memory}M" if memory >= _LEAST_REAL_MEMORY_MB else None),
        time=given.time or (format_minutes(limit) if limit and too_long else site.time),
    )


def detection_warnings(given: JobRequest, targets: Sequence[Partition], all_: Sequence[Partition]) -> Iterator[Finding]:
    """Where a GPU build that relies on the node's own answer may go wrong."""
    names = ",".join(partition.name for partition in targets)
    elsewhere = [partition.name for partition in all_ if partition.has_gpu]
    kinds = list(dict.fromkeys(kind for partition in targets for kind in partition.gpu_names))
    # No error: some sites' GPU nodes have neither a Gres nor a feature to show for it.
    if elsewhere and not kinds:
        yield Finding(
            "no-gpu-detected",
            "warning",
            f"Slurm lists no GPU in {names}, and this build fails if its node has none",
            f"use -p {' or -p '.join(elsewhere)}; or name the GPU, for example: --gpu-arch 80",
        )
    elif len(kinds) > 1 and not (given.constraint or given.gres or given.gpus):
        yield Finding(
            "mixed-gpus",
            "warning",
            f"{names} has several kinds of GPU ({', '.join(kinds)}), and the build is for the one that its job gets",
            "name them all with --gpu-arch, or choose one with --gres or -C",
        )


def _with_gpu(given: JobRequest, site: JobDefaults, nodes: Sequence[NodeType]) -> JobRequest:
    if given.asks_for_gpu or site.gpu_request == "none":
        return given
    if site.gpu_request == "gpus":
        return replace(given, gpus="1")
    types = {kind for node in nodes for kind in node.gpus}
    if types or site.gpu_request == "gres":
        # Some sites insist on the type, and a node with none refuses a request that has one.
        only_type = types.pop() if len(types) == 1 else ""
        gres = ":".join(filter(None, ["gpu", only_type, "1"]))
        return replace(given, gres=",".join(filter(None, [gres, given.gres])))
    features = [node.gpu_feature for node in nodes]
    if any(features) and not all(features):
        return replace(given, constraint=given.constraint or next(filter(None, features)))
    return given


def _listing(partitions: Sequence[Partition]) -> list[str]:
    width = max((len(partition.name) for partition in partitions), default=0)
    return [f"{partition.name:<{width}}  {', '.join(partition.gpu_names) or 'no GPU'}" for partition in partitions]
