"""Choose the partition, and what to ask it for."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Optional

from hpcinstall.findings import Finding, FindingError, refusal
from hpcinstall.hardware.targets import Target
from hpcinstall.site.model import JobDefaults, Site
from hpcinstall.slurm.fitting import nodes_for
from hpcinstall.slurm.hostlist import hosts_in
from hpcinstall.slurm.model import JobRequest, NodeType, Partition, format_minutes, parse_minutes

# Slurm's RealMemory defaults to 1 MB. A site that left it so does not schedule by memory.
_LEAST_REAL_MEMORY_MB = 1024


@dataclass(frozen=True)
class Ceilings:
    """The most that a job could ask for."""

    minutes: Optional[int] = None
    memory_mb: Optional[int] = None


class AmbiguousPartitionError(FindingError):
    """Only the user can say where the software is to run. On a terminal, they are asked."""

    def __init__(self, headline: str, choices: Sequence[Partition]) -> None:
        self.choices = [partition.name for partition in choices]
        fix = f"choose one, for example: -p {self.choices[0]}"
        super().__init__(Finding("partition-ambiguous", "error", "\n".join([headline, *_listing(choices)]), fix))


def named_partitions(names: str | None, partitions: Sequence[Partition], option: str = "-p") -> list[Partition]:
    """Those of the option, which may be a comma list."""
    by_name = {partition.name: partition for partition in partitions}
    wanted = names.split(",") if names else []
    for name in wanted:
        if name not in by_name:
            close = difflib.get_close_matches(name, by_name, n=1)
            raise refusal(
                "partition-unknown",
                "\n".join([f"there is no partition called {name}; sinfo lists:", *_listing(partitions)]),
                f"did you mean {option} {close[0]}?" if close else f"give one of these with {option}",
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


def short_job(like: JobRequest, site: JobDefaults, targets: Sequence[Partition], minutes: int, cpus: int) -> JobRequest:
    """A small job on the same nodes, which backfill starts soon."""
    small = replace(site, time=format_minutes(minutes), cpus=cpus)
    return job_request(replace(like, time=None, cpus_per_task=None, mem=None), small, targets, wants_gpu=False)


def probe_request(given: JobRequest, site: JobDefaults, partition: Partition, target: Target) -> JobRequest:
    """Leaving out the partition's other nodes reaches a kind that no Gres or feature picks out."""
    own = replace(
        partition, node_types=tuple(n for n in partition.node_types if hosts_in(n.nodes) & hosts_in(target.nodes))
    )
    others = ",".join(node.nodes for node in partition.node_types if node not in own.node_types)
    gpu = ":".join(filter(None, [target.gres, "1"]))
    wish = replace(given, gres=None, gpus=None, exclude=others or None)
    if target.gres and site.gpu_request != "none":
        wish = replace(wish, gpus=gpu) if given.gpus or site.gpu_request == "gpus" else replace(wish, gres=f"gpu:{gpu}")
    return short_job(job_request(wish, site, [own], target.has_gpu), site, [own], minutes=5, cpus=1)


def step_pythons(own: str, site: Site) -> tuple[str, ...]:
    """Those that a node may run hpcinstall's steps with, in order of preference."""
    return tuple(dict.fromkeys(filter(None, [own, site.python, "python3", "/usr/bin/python3"])))


def ceilings_for(request: JobRequest, targets: Sequence[Partition]) -> Ceilings:
    nodes = nodes_for(request, targets)
    minutes = [partition.max_minutes or 0 for partition in targets]
    memory = [max((node.memory_mb for node in nodes), default=0), *(p.max_memory_per_node_mb for p in targets)]
    return Ceilings(max(minutes) if all(minutes) else None, min(filter(None, memory), default=None))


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
