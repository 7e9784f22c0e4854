"""The part of `site check` that asks Slurm and the probe cache. It submits nothing."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from hpcinstall.admin.checking import Subject
from hpcinstall.findings import Finding, FindingError, has_error
from hpcinstall.hardware.archs import arch_name
from hpcinstall.hardware.targets import Target
from hpcinstall.planner.checks.limits import check_limits
from hpcinstall.planner.resources import job_request, places_for, with_personal_account
from hpcinstall.site.model import SiteNodes
from hpcinstall.site.shapes import did_you_mean
from hpcinstall.slurm.commands import why_refused
from hpcinstall.slurm.model import JobRequest
from hpcinstall.workflow.probing import Cluster


def check_slurm(subject: Subject, cluster: Cluster, given: JobRequest) -> list[Finding]:
    findings = list(_names(subject, cluster))
    return [*findings, *_hardware(subject, cluster), *(() if has_error(findings) else _jobs(subject, cluster, given))]


def _names(subject: Subject, cluster: Cluster) -> Iterator[Finding]:
    nodes = [node for partition in cluster.partitions for node in partition.node_types]
    known: dict[str, Collection[str]] = {
        "partition": [partition.name for partition in cluster.partitions],
        "feature": sorted({feature for node in nodes for feature in node.features}),
        "GPU type": sorted({kind for node in nodes for kind in node.gpus if kind}),
    }
    site = subject.site
    named = [(f"partitions.{name}", "partition", name) for name in site.partitions]
    named += [(f"constraints.{name}", "feature", name) for name in site.constraints]
    for key, own in subject.site.job_settings.items():
        for field, names in (("partition", own.partition), ("build_partition", own.build_partition)):
            named += [(f"{key}.{field}", "partition", name) for name in (names or "none").split(",") if name != "none"]
        named += [
            (f"{key}.constraint", "feature", name)
            for name in re.findall(r"(?<![*\w.:-])[\w.:-]+", own.constraint or "")
        ]
        named += [(f"{key}.gpu_type", "GPU type", own.gpu_type)] if own.gpu_type else []
    for index, entry in enumerate(site.nodes):
        named += [(f"nodes[{index}].partition", "partition", name) for name in entry.partition]
        named += [(f"nodes[{index}].feature", "feature", entry.feature)] if entry.feature else []
        named += [(f"nodes[{index}].gres", "GPU type", entry.gres)] if entry.gres else []
    for key, what, name in named:
        if name not in known[what]:
            fix = did_you_mean(name, known[what]) if known[what] else "take it out"
            yield subject.misfit(key, f"Slurm has no {what} {name}", fix)


def _hardware(subject: Subject, cluster: Cluster) -> Iterator[Finding]:
    """Against what is known without the config's word."""
    targets = replace(cluster, site=replace(cluster.site, nodes=())).node_types(JobRequest())
    for index, entry in enumerate(subject.site.nodes):
        meant = [target for target in targets if entry.is_for(target.partition, target.features, [target.gres])]
        if not meant:
            yield subject.misfit(
                f"nodes[{index}]", "no node that is up fits this entry", "see `hpcinstall probe --cached`", "warning"
            )
        for target in meant:
            yield from _node(subject, f"nodes[{index}]", entry, target)
    reached = {target.reaches_index for target in targets} - {None}
    network = subject.site.network
    if network.reachable is not None and not network.proxy and reached == {not network.reachable}:
        what = f"the probes {'did not reach' if network.reachable else 'reached'} the package index"
        yield subject.misfit(
            "network.reachable", what, "mend it, unless the index is a mirror inside the site", "warning"
        )


def _node(subject: Subject, key: str, entry: SiteNodes, target: Target) -> Iterator[Finding]:
    is_seen, archs = target.gpu_known_by == "job", ", ".join(map(arch_name, target.gpu_archs))
    fix = f"mend it; `hpcinstall probe -p {target.partition}` looks again"
    if entry.gpu_arch and target.gpu_archs and not set(target.gpu_archs) <= set(entry.gpu_archs):
        what = f"{'a job saw' if is_seen else 'the names suggest'} {archs} on {target.label}"
        yield subject.misfit(f"{key}.gpu_arch", what, fix, "error" if is_seen else "warning")
    if entry.driver and target.driver and not f"{target.driver}.".startswith(f"{entry.driver}."):
        yield subject.misfit(f"{key}.driver", f"a job saw {target.driver} on {target.label}", fix, "warning")
    if entry.cpu and target.cpu not in (None, entry.cpu) and target.os:
        yield subject.misfit(f"{key}.cpu", f"a job saw {target.cpu} on {target.label}", fix, "warning")


def _jobs(subject: Subject, cluster: Cluster, given: JobRequest) -> Iterator[Finding]:
    """Ask Slurm whether it would take each kind of job that the config describes."""
    site, with_gpus = subject.site, {partition.name for partition in cluster.partitions if partition.has_gpu}
    given = with_personal_account(given, site, cluster.env)
    gpu_features = {f for p in cluster.partitions for node in p.node_types if node.has_gpu for f in node.features}
    cases = [("cpu_job", given, False), *([("gpu_job", given, True)] if with_gpus else [])]
    cases += [(f"partitions.{name}", replace(given, partition=name), name in with_gpus) for name in site.partitions]
    cases += [
        (f"constraints.{name}", replace(given, constraint=name), name in gpu_features) for name in site.constraints
    ]
    for key, wish, wants_gpu in cases:
        try:
            places = places_for(wish, site, cluster.partitions, wants_gpu)
        except FindingError as error:
            what = f"users must give -p, since {error.findings[0].message.splitlines()[0]}"
            yield subject.misfit(key, what, f"set {key}.partition", "note")
            continue
        if wants_gpu and not any(place.has_gpu for place in places):
            what = f"{places[0].name} shows no GPU"
            yield subject.misfit(key, what, "name another partition, or give its nodes a gpu_arch", "warning")
        request = job_request(wish, site, places, wants_gpu)
        if site.job_for(wants_gpu, request.partition, request.constraint).needs_account and not request.account:
            yield Finding(
                "not-checked", "note", "Slurm was not asked about the jobs, which need an account", "add -A ACCOUNT"
            )
            return
        limits = (f.message for f in check_limits(request, places, cluster.partitions) if f.severity == "error")
        if reason := next(limits, None) or why_refused(request, cluster.env):
            yield subject.misfit(
                key, f"Slurm would not run the job {request}\n{reason}", "mend the keys that give those options"
            )
