"""The kinds of node that a job could be given, and their hardware: as a job saw it, the site says, or a name tells."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hpcinstall.hardware.names import arch_named_by, cpu_named_by
from hpcinstall.hardware.sightings import Sighting
from hpcinstall.hardware.targets import Target
from hpcinstall.site.model import SiteNodes
from hpcinstall.slurm.fitting import nodes_for
from hpcinstall.slurm.hostlist import hosts_in
from hpcinstall.slurm.model import JobRequest, NodeType, Partition

# Features that say where a node stands, and not what it is.
_PLACE = re.compile(
    r"(rack|row|chassis|cabinet|cell|pod|island|block|group|switch|leaf|ib|cluster\W\w+)[-_:]?\w?\d+", re.I
)


@dataclass(frozen=True)
class Knowledge:
    sightings: Sequence[Sighting] = ()  # the newest first
    from_site: Sequence[SiteNodes] = ()


def find_targets(request: JobRequest, partitions: Sequence[Partition], knowledge: Knowledge) -> list[Target]:
    wanted = {kind for kind, _ in request.gpus_wanted if kind}
    targets = []
    for partition in partitions:
        for nodes in _alike(nodes_for(request, [partition])):
            first = nodes[0]
            kinds: list[str | None] = [kind for kind in dict.fromkeys(first.gpus) if kind in wanted or not wanted]
            for kind in kinds or [None]:
                hostlist = ",".join(filter(None, (node.nodes for node in nodes)))
                target = Target(partition.name, hostlist, kind, _features(first), first.has_gpu, len({*first.gpus}) > 1)
                targets.append(_as_seen(_as_the_site_says(_as_named(target), knowledge.from_site), knowledge.sightings))
    return targets


def distinct(targets: Sequence[Target]) -> list[Target]:
    """Without those that are another's nodes again, in a partition that overlaps."""
    kept: list[Target] = []
    for target in sorted(targets, key=lambda target: len(hosts_in(target.nodes))):
        alike = (other for other in kept if (other.gres, other.features) == (target.gres, target.features))
        if not any(hosts_in(other.nodes) <= hosts_in(target.nodes) for other in alike):
            kept.append(target)
    return [target for target in targets if target in kept]


def _alike(node_types: Sequence[NodeType]) -> Iterator[list[NodeType]]:
    """sinfo also tells nodes apart by a megabyte of memory, or by their rack."""
    groups: dict[object, list[NodeType]] = {}
    for node in sorted(node_types, key=lambda node: node.nodes):  # sinfo's own order changes with their state
        groups.setdefault((frozenset(node.gpus), frozenset(_features(node)), node.cpus), []).append(node)
    yield from groups.values()


def _features(node: NodeType) -> tuple[str, ...]:
    return tuple(feature for feature in node.features if not _PLACE.fullmatch(feature))


def _as_named(target: Target) -> Target:
    # Features describe the whole node, which may have two kinds.
    by_feature = None if target.has_other_gpus else arch_named_by(target.features)
    target = replace(target, cpu=cpu_named_by([*target.features, target.gres or ""]))
    if target.has_gpu and (arch := arch_named_by([target.gres or ""]) or by_feature):
        name = target.gres or next(feature for feature in target.features if arch_named_by([feature]))
        return replace(target, gpu_archs=(arch,), gpu_known_by="name", gpu=name)
    return target


def _as_the_site_says(target: Target, entries: Sequence[SiteNodes]) -> Target:
    for entry in reversed(entries):  # the first has the last word
        if entry.is_for(target.partition, target.features, [target.gres]):
            target = replace(target, cpu=entry.cpu or target.cpu, driver=entry.driver or target.driver)
            if entry.gpu_arch:
                target = replace(target, gpu_archs=entry.gpu_archs, gpu_known_by="site", gpu=entry.gpu or target.gpu)
    return target


def _as_seen(target: Target, sightings: Sequence[Sighting]) -> Target:
    own = [sighting for sighting in sightings if sighting.node in hosts_in(target.nodes)]
    if system := next((s for s in own if s.subject == "system"), None):
        target = replace(target, cpu=system.cpu, os=system.os, age_days=system.age_days)
    if index := next((s for s in own if s.subject == "index"), None):
        target = replace(target, reaches_index=index.reaches_index)
    seen = [s for s in own if s.subject == "gpu" and (s.gres == target.gres or not target.has_other_gpus)]
    # Nodes that Slurm describes alike may still differ, so the last word of each counts.
    latest = list({sighting.node: sighting for sighting in reversed(seen)}.values())
    if gpus := list(dict.fromkeys(gpu for sighting in latest for gpu in sighting.gpus)):
        return replace(
            target,
            gpu_archs=tuple(dict.fromkeys(gpu.arch for gpu in gpus)),
            gpu_known_by="job",
            gpu=", ".join(dict.fromkeys(gpu.name for gpu in gpus)),
            driver=seen[0].gpus[0].driver if seen[0].gpus else None,
            age_days=seen[0].age_days,
        )
    return target
