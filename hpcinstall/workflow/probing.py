"""`probe`: send a short job to each kind of node. The jobs write the cache themselves, also if nobody waits."""

from __future__ import annotations

import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hpcinstall.fetch.pip_settings import pip_settings
from hpcinstall.files import read_text, write_atomically
from hpcinstall.findings import Finding, FindingError, has_error, refusal
from hpcinstall.folders import digest, sightings_dir, state_dir
from hpcinstall.hardware.sightings import recall
from hpcinstall.hardware.targets import Target
from hpcinstall.network import without_secrets
from hpcinstall.planner.checks.text import check_directives
from hpcinstall.planner.resources import (
    as_the_site_has_it,
    named_partitions,
    probe_request,
    step_pythons,
    with_personal_account,
)
from hpcinstall.planner.targets import Knowledge, distinct, find_targets
from hpcinstall.render.steps_archive import step_files
from hpcinstall.render.text import probe_script
from hpcinstall.site.model import Site
from hpcinstall.slurm.commands import cancel, cluster_name, read_my_jobs, read_partitions, submit, unavailable_nodes
from hpcinstall.slurm.hostlist import hosts_in
from hpcinstall.slurm.model import JobRequest, Partition
from hpcinstall.slurm.reasons import pending_findings
from hpcinstall.workflow.following import QueueWatch

PATIENCE_MINUTES = 10
_MOST_JOBS = 24
_GRACE_S = 5  # for a log to show on a shared file system


@dataclass(frozen=True)
class Cluster:
    name: str
    partitions: Sequence[Partition]
    site: Site
    env: Mapping[str, str]

    @classmethod
    def read(cls, given: JobRequest, site: Site, env: Mapping[str, str]) -> Cluster:
        if not (cluster := cls.find(given, site, env)):
            fix = "run this on a login node (some sites need `module load slurm`)"
            raise refusal(
                "slurm-unreachable", "there is no Slurm here\nsbatch is not on PATH, or knows no cluster", fix
            )
        return cluster

    @classmethod
    def find(
        cls, given: JobRequest, site: Site, env: Mapping[str, str], build_partition: str | None = None
    ) -> Cluster | None:
        """None where there is no Slurm."""
        by_site = (settings.partition or settings.build_partition for settings in site.job_settings.values())
        is_named = bool(given.partition or build_partition or site.partitions or any(by_site))
        # Whether the job wants a GPU is not known yet, so a QOS that depends on that is left out of the limits.
        for_cpu, for_gpu = (site.job_for(gpu, given.partition, given.constraint).qos for gpu in (False, True))
        qos = given.qos or ((for_cpu or env.get("SBATCH_QOS")) if for_cpu == for_gpu else None)
        if (partitions := read_partitions(env, is_named, qos)) is None:
            return None
        return cls(cluster_name(env) or "cluster", [as_the_site_has_it(each, site) for each in partitions], site, env)

    @property
    def sightings_dir(self) -> str:
        return sightings_dir(self.env, self.name)

    def node_types(self, given: JobRequest) -> list[Target]:
        places = named_partitions(given.partition, self.partitions) or [p for p in self.partitions if p.is_up]
        return find_targets(given, places, Knowledge(recall(Path(self.sightings_dir)), self.site.nodes))


@dataclass(frozen=True)
class _Probe:
    target: Target
    job_name: str
    job_id: str
    folder: Path


def probe(
    cluster: Cluster, targets: Sequence[Target], given: JobRequest, say: Callable[[str], None], minutes: float
) -> list[Finding]:
    """Wait for the answers, for at most that long. Returns what went wrong."""
    targets = distinct(targets)
    if len(targets) > _MOST_JOBS:
        message = f"there are {len(targets)} kinds of node, and hpcinstall sends at most {_MOST_JOBS} jobs at once"
        return [Finding("probe-failed", "error", message, "choose some with -p, -C or --gres")]
    down = hosts_in(unavailable_nodes(cluster.env))
    queued = {job.name: job.id for job in read_my_jobs(cluster.env) if job.is_active}
    probes, findings = [], []
    for target in targets:
        if hosts_in(target.nodes) <= down:
            message = f"{target.label} was not probed: Slurm has it as down or drained"
            findings.append(Finding("probe-failed", "warning", message, "probe again when it is back"))
            continue
        try:
            probes.append(_send(cluster, target, given, queued))
            say(f"probing {target.label} in {target.partition}, with job {probes[-1].job_id}")
        except FindingError as error:
            findings += error.findings
    return [*findings, *_wait(probes, cluster.env, time.monotonic() + 60 * minutes)]


def _send(cluster: Cluster, target: Target, given: JobRequest, queued: Mapping[str, str]) -> _Probe:
    name = f"hpcinstall-probe-{digest(cluster.name, target.nodes, target.gres)}"
    folder = Path(state_dir(cluster.env), "probes", name)
    if name in queued:  # from an earlier command
        return _Probe(target, name, queued[name], folder)
    [partition] = named_partitions(target.partition, cluster.partitions)
    job = replace(
        probe_request(with_personal_account(given, cluster.site, cluster.env), cluster.site, partition, target),
        job_name=name,
    )
    if unquotable := list(check_directives(job)):
        raise FindingError(*unquotable)
    index = without_secrets(pip_settings(cluster.env)["index-url"])
    script = probe_script(
        job, str(folder), step_pythons(sys.executable, cluster.site), cluster.sightings_dir, index, cluster.site
    )
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    files: dict[str, str | bytes] = {**step_files(), "probe.sbatch": script}
    for file, content in files.items():
        write_atomically(folder / file, content)
    return _Probe(target, name, submit(folder / "probe.sbatch", job, cluster.env), folder)


def _wait(probes: list[_Probe], env: Mapping[str, str], deadline: float) -> Iterator[Finding]:
    queue = QueueWatch(env)
    gone_since: dict[str, float] = {}
    began = time.monotonic()
    while probes and (now := time.monotonic()) < deadline:
        queue.refresh()
        for each in list(probes):
            log = read_text(each.folder / "probe.log")
            job = next((job for job in queue.jobs or () if job.name == each.job_name and job.is_active), None)
            stuck = list(pending_findings(job, "it is cancelled")) if job and job.is_pending else []
            if "succeeded" in log.split():
                shutil.rmtree(each.folder, ignore_errors=True)
            elif has_error(stuck):
                cancel([each.job_id], env)
                yield Finding("probe-failed", "error", stuck[0].message, "give the -A, -q and -C that this site wants")
            elif job or queue.jobs is None or now - gone_since.setdefault(each.job_id, now) < _GRACE_S:
                continue
            else:
                message = "\n".join([f"the probe of {each.target.label} gave no answer", *log.splitlines()[-4:]])
                yield Finding("probe-failed", "error", message, f"try again; its files are in {each.folder}")
            probes.remove(each)
        time.sleep(min(0.2 + (now - began) / 100, 2) if probes else 0)
    for each in probes:
        message = f"job {each.job_id}, the probe of {each.target.label}, has not run yet"
        yield Finding("probe-failed", "warning", message, "wait: its answer will be remembered")
