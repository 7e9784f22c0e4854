"""Choose the partition, and what to ask it for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Optional

from hpcinstall.findings import Finding, FindingError, refusal
from hpcinstall.hardware.targets import Target
from hpcinstall.site.model import JobSettings, PartitionSettings, Site
from hpcinstall.slurm.fitting import nodes_for
from hpcinstall.slurm.hostlist import hosts_in
from hpcinstall.slurm.model import JobRequest, NodeType, Partition, format_minutes, parse_megabytes, parse_minutes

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
            import difflib

            close = difflib.get_close_matches(name, by_name, n=1)
            raise refusal(
                "partition-unknown",
                "\n".join([f"there is no partition called {name}", "sinfo lists:", *_listing(partitions)]),
                f"did you mean {option} {close[0]}?" if close else f"give one of these with {option}",
            )
    return [by_name[name] for name in wanted]


def default_partition(partitions: Sequence[Partition], wants_gpu: bool) -> Partition:
    usable = [each for each in partitions if each.is_up and (each.node_types or each.has_hidden_nodes)]
    with_gpus = [partition for partition in usable if partition.has_gpu] if wants_gpu else []
    if len(with_gpus) > 1:
        raise AmbiguousPartitionError("this is a GPU build, and several partitions have GPUs", with_gpus)
    choices = with_gpus or [partition for partition in partitions if partition.is_default] or usable
    if not choices:
        raise refusal("partition-unknown", "sinfo lists no partition that is up", "name one with -p, or add --local")
    if len(choices) > 1:
        raise AmbiguousPartitionError("this cluster has no default partition", choices)
    return choices[0]


def places_for(given: JobRequest, site: Site, partitions: Sequence[Partition], wants_gpu: bool) -> list[Partition]:
    """The partitions that a job could run in."""
    settings = site.job_for(wants_gpu, given.partition, given.constraint)
    if settings.partition != "none":
        named = named_partitions(settings.partition, partitions)
        # The features or the type of GPU may leave only one choice, also another than the site's.
        wish = JobRequest(constraint=settings.constraint, gres=given.gres, gpus=given.gpus)
        fitting = [p for p in partitions if nodes_for(wish, [p])]
        is_aimed = given.constraint or any(kind for kind, _ in given.gpus_wanted)
        if fitting and not given.partition and (not named or (is_aimed and not nodes_for(wish, named))):
            named, partitions = [], fitting
        return named or [default_partition(partitions, wants_gpu)]
    wish = replace(given, constraint=settings.constraint)
    usable = [p for p in partitions if p.is_up and any(n.has_gpu == wants_gpu for n in nodes_for(wish, [p]))]
    return usable or [default_partition(partitions, wants_gpu)]


def job_request(
    given: JobRequest, site: Site, places: Sequence[Partition], wants_gpu: bool, short: tuple[int, int] | None = None
) -> JobRequest:
    """What the user gave, then the site's defaults, cut down to what the partition can give.

    `short` are the minutes and CPUs of a small job, which backfill starts soon.
    """
    names = ",".join(partition.name for partition in places)
    is_left_to_slurm = site.job_for(wants_gpu, given.partition, given.constraint).partition == "none"
    own = site.job_for(wants_gpu, "none" if is_left_to_slurm else names, given.constraint)
    if short:
        given = replace(given, time=None, cpus_per_task=None, mem=None)
        own = replace(own, time=format_minutes(short[0]), cpus=short[1])
    given = replace(given, constraint=own.constraint)
    nodes = [node for partition in places for node in partition.node_types]
    request = _with_gpu(given, own, nodes) if wants_gpu else given
    nodes = nodes_for(request, places) or nodes
    if is_left_to_slurm:  # it finds one that allows the job
        places = [max(places, key=lambda partition: partition.max_minutes or 2**31)]
    most_cpus = filter(None, (partition.max_cpus for partition in places))
    cpus = (
        given.cpus_per_task or own.exact_cpus or max(1, min([own.cpus or 1, *most_cpus, *(n.cpus // 2 for n in nodes)]))
    )
    shares = (node.memory_mb * min(cpus, node.cpus) // node.cpus for node in nodes)
    per_cpu = min(
        [own.memory_per_cpu_mb or 0, *filter(None, (partition.max_memory_per_cpu_mb for partition in places))]
    )
    memory = min([cpus * per_cpu, *shares, *filter(None, (partition.max_memory_per_node_mb for partition in places))])
    limit = min((partition.max_minutes for partition in places if partition.max_minutes), default=None)
    too_long = limit is not None and (parse_minutes(own.time or "") or 0) > limit
    return replace(
        request,
        partition=None if is_left_to_slurm else names,
        account=_account(given.account or own.account, own, site),
        qos=given.qos or own.qos,
        cpus_per_task=cpus,
        mem=given.mem or (f"{memory}M" if memory >= _LEAST_REAL_MEMORY_MB else None),
        time=given.time or (format_minutes(limit) if limit and too_long else own.time),
    )


def on_these_nodes(given: JobRequest, site: Site, partition: Partition, target: Target) -> JobRequest:
    """Leaving out the partition's other nodes reaches a kind that no Gres or feature picks out."""
    others = ",".join(node.nodes for node in partition.node_types if not hosts_in(node.nodes) & hosts_in(target.nodes))
    constraint = given.constraint or next((feature for feature in target.features if feature in site.constraints), None)
    own = site.job_for(target.has_gpu, None, constraint)
    wish = replace(given, partition=None if own.partition == "none" else partition.name, gres=None, gpus=None)
    wish = replace(wish, constraint=constraint, exclude=others or None)
    if not target.gres:
        return wish
    own = replace(site.job_for(True, wish.partition, constraint), gpu_type=target.gres)
    return _with_gpu(wish, replace(own, gpu_request="gpus") if given.gpus else own, partition.node_types)


def probe_request(given: JobRequest, site: Site, partition: Partition, target: Target) -> JobRequest:
    own = replace(
        partition, node_types=tuple(n for n in partition.node_types if hosts_in(n.nodes) & hosts_in(target.nodes))
    )
    return job_request(on_these_nodes(given, site, partition, target), site, [own], target.has_gpu, short=(5, 1))


def as_the_site_has_it(partition: Partition, site: Site) -> Partition:
    """With the limits and GPUs that Slurm does not show."""
    own = site.partitions.get(partition.name, PartitionSettings())
    with_gpus = [entry for entry in site.nodes if entry.gpu_arch]

    def least(*limits: int | None) -> int | None:
        return min(filter(None, limits), default=None)

    return replace(
        partition,
        node_types=tuple(
            replace(
                node,
                has_unlisted_gpu=any(entry.is_for(partition.name, node.features, node.gpus) for entry in with_gpus),
            )
            for node in partition.node_types
        ),
        max_minutes=least(partition.max_minutes, parse_minutes(own.max_time or "")),
        max_cpus=least(partition.max_cpus, own.max_cpus),
        max_memory_per_node_mb=least(partition.max_memory_per_node_mb, parse_megabytes(own.max_memory or "")),
    )


def with_personal_account(given: JobRequest, site: Site, env: Mapping[str, str]) -> JobRequest:
    """SBATCH_ACCOUNT is left to sbatch, unless the site has something to say of accounts."""
    settings = site.job_settings.values()
    cares = any(each.account_suffix or each.needs_account for each in settings) and not any(s.account for s in settings)
    return replace(given, account=given.account or env.get("SBATCH_ACCOUNT")) if cares else given


def step_pythons(own: str, site: Site) -> tuple[str, ...]:
    """Those that a node may run hpcinstall's steps with, in order of preference."""
    return tuple(dict.fromkeys(filter(None, [own, site.python, "python3", "/usr/bin/python3"])))


def ceilings_for(request: JobRequest, targets: Sequence[Partition]) -> Ceilings:
    nodes = nodes_for(request, targets)
    minutes = [partition.max_minutes or 0 for partition in targets]
    memory = [max((node.memory_mb for node in nodes), default=0), *(p.max_memory_per_node_mb for p in targets)]
    return Ceilings(max(minutes) if all(minutes) else None, min(filter(None, memory), default=None))


def _account(account: str | None, own: JobSettings, site: Site) -> str | None:
    suffixes = tuple(filter(None, (settings.account_suffix for settings in site.job_settings.values())))
    return account + (own.account_suffix or "") if account and not account.endswith(suffixes) else account


def _with_gpu(given: JobRequest, own: JobSettings, nodes: Sequence[NodeType]) -> JobRequest:
    if given.asks_for_gpu or own.gpu_request in ("constraint", "partition"):
        return given
    one = ":".join(filter(None, [own.gpu_type, "1"]))
    if own.gpu_request in ("gpus", "gpus-per-node"):
        return replace(given, gpus=one) if own.gpu_request == "gpus" else replace(given, gpus_per_node=one)
    types = {kind for node in nodes for kind in node.gpus}
    if types or own.gpu_request == "gres":
        # Some sites insist on the type, and a node with none refuses a request that has one.
        only_type = types.pop() if len(types) == 1 and own.gpu_request == "auto" else ""
        gres = ":".join(filter(None, ["gpu", own.gpu_type or only_type, "1"]))
        return replace(given, gres=",".join(filter(None, [gres, given.gres])))
    features = [node.gpu_feature for node in nodes]
    if any(features) and not all(features):
        return replace(given, constraint=given.constraint or next(filter(None, features)))
    return given


def _listing(partitions: Sequence[Partition]) -> list[str]:
    width = max((len(partition.name) for partition in partitions), default=0)
    return [f"{partition.name:<{width}}  {', '.join(partition.gpu_names) or 'no GPU'}" for partition in partitions]
