"""Where a build is compiled, where it is checked, and which GPUs it must cover."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Optional

from hpcinstall.findings import Finding, refusal
from hpcinstall.hardware.archs import best_code_for, in_order, is_amd
from hpcinstall.hardware.cpu import family_of
from hpcinstall.hardware.targets import Target
from hpcinstall.planner.build import Build
from hpcinstall.planner.checks.limits import check_limits
from hpcinstall.planner.resources import (
    Ceilings,
    ceilings_for,
    job_request,
    named_partitions,
    places_for,
)
from hpcinstall.planner.targets import Knowledge, distinct, find_targets
from hpcinstall.site.model import Site
from hpcinstall.slurm.model import JobRequest, Partition

_CHECK_MINUTES = 15  # PyTorch alone can take minutes to import
_CHECK_MINUTES_WITH_USERS_OWN = 30


@dataclass(frozen=True)
class Queueing:
    job: Optional[JobRequest] = None
    check_job: Optional[JobRequest] = None
    ceilings: Ceilings = Ceilings()  # noqa: RUF009 - it is frozen
    targets: tuple[Target, ...] = ()
    worth_probing: tuple[Target, ...] = ()
    findings: Sequence[Finding] = ()


def queue_for(build: Build, given: JobRequest, all_: Sequence[Partition], site: Site, knowledge: Knowledge) -> Queueing:
    options, wants_gpu = build.options, build.toolkit is not None
    is_aimed = given.partition or given.constraint or site.job_for(wants_gpu).partition
    if options.build_partition not in (None, "none") and not is_aimed and (build.gpu_archs or not wants_gpu):
        given, wants_gpu = replace(given, partition=options.build_partition), False  # no other node is meant
    places = places_for(given, site, all_, wants_gpu)
    request = job_request(given, site, places, wants_gpu)
    own = site.job_for(wants_gpu, request.partition, given.constraint)
    wished = options.build_partition or (own.build_partition if wants_gpu else None)
    if own.needs_account and not request.account:
        raise refusal(
            "no-account", "this site wants an account for every job", "add -A ACCOUNT, or export SBATCH_ACCOUNT"
        )
    targets = distinct(find_targets(request, places, knowledge))
    if wants_gpu:  # a CPU node of a mixed partition is no target
        targets = [target for target in targets if target.has_gpu or target.gpu_archs] or targets
    must_detect = wants_gpu and not build.gpu_archs
    unknown = [target for target in targets if must_detect and not target.gpu_archs]

    is_apart = wished and wished not in (request.partition, "none")
    if is_apart and (options.build_partition or not unknown):
        builders = named_partitions(wished, all_, "--build-partition")
        apart = _apart(build, given, places, builders, all_, site)
        fix = "give a --build-partition with that family of CPU, or --build-partition none"
        findings = [*apart.findings, *_other_family(find_targets(JobRequest(), builders, knowledge), targets, fix)]
        findings += [_unknown_gpus(request, unknown, "error")] if unknown else []
        return replace(apart, targets=tuple(targets), worth_probing=tuple(unknown), findings=findings)

    findings = list(check_limits(request, places, all_))
    seen = [target for target in targets if target.cpu]
    findings += list(_other_family(seen[:1], targets, "keep to one family of CPU with -p or -C"))[:1]
    # With one kind of node the job's own answer is enough, and the user queues once.
    unsure = [target for target in unknown if target.has_gpu] if len(targets) > 1 else []
    if unsure:
        findings.append(_unknown_gpus(request, unsure, "warning"))
    elif unknown and not any(target.has_gpu for target in targets):
        findings += _no_gpu_listed(request, all_)
    elif is_apart:
        message = f"this build runs on the target, not in {wished}, since its GPU has not been seen yet"
        findings.append(Finding("unknown-gpu", "note", message))
    return Queueing(request, None, ceilings_for(request, places), tuple(targets), tuple(unsure), findings)


def archs_to_cover(queueing: Queueing, toolkit: str | None, buildable: Sequence[str]) -> tuple[str, ...]:
    """Empty where it is left to the job: it runs on the one kind of node, and a name or a config might mislead."""
    targets = queueing.targets
    if not toolkit or (len(targets) == 1 and targets[0].gpu_known_by != "job" and not queueing.check_job):
        return ()
    archs = (arch for target in targets for arch in target.gpu_archs if is_amd(arch) == (toolkit == "rocm"))
    return in_order(filter(None, (best_code_for(arch, buildable) if buildable else arch for arch in archs)))


def _apart(
    build: Build,
    given: JobRequest,
    places: Sequence[Partition],
    builders: Sequence[Partition],
    all_: Sequence[Partition],
    site: Site,
) -> Queueing:
    """The size and time that the user gave are the compile's. Their other options say where the software is to run."""
    names = ",".join(partition.name for partition in builders)
    wish = JobRequest(
        partition=names, account=given.account, time=given.time, cpus_per_task=given.cpus_per_task, mem=given.mem
    )
    job = job_request(wish, site, builders, wants_gpu=False)
    minutes = _CHECK_MINUTES_WITH_USERS_OWN if build.options.check else _CHECK_MINUTES
    check_job = None if build.options.until else job_request(given, site, places, bool(build.toolkit), (minutes, 4))
    findings = [*check_limits(job, builders, all_), *(check_limits(check_job, places, all_) if check_job else ())]
    findings = [replace(f, fix=f.fix and f.fix.partition("; or use -p")[0]) for f in findings]
    return Queueing(job, check_job, ceilings_for(job, builders), findings=findings)


def _other_family(builders: Sequence[Target], targets: Sequence[Target], fix: str) -> Iterator[Finding]:
    own = {family_of(builder.cpu) for builder in builders if builder.cpu}
    for target in targets:
        if own and target.cpu and family_of(target.cpu) not in own:
            yield Finding(
                "illegal-instruction",
                "error",
                f"what {builders[0].label} compiles will not run on {target.label}, whose CPU is {target.cpu}",
                fix,
            )


def _unknown_gpus(request: JobRequest, unknown: Sequence[Target], severity: str) -> Finding:
    names = ", ".join(target.label for target in unknown[:4]) + ", ..." * (len(unknown) > 4)
    where = {"-p": request.partition, "-C": request.constraint, "-A": request.account, "-q": request.qos}
    probe = shlex.join(["hpcinstall", "probe", *(word for flag, v in where.items() if v for word in (flag, v))])
    fix = f"{probe}, which `install` does by itself; or name the GPUs with --gpu-arch"
    if severity == "error":
        return Finding("unknown-gpu", "error", f"the GPU of {names} must be known to build for it elsewhere", fix)
    message = (
        f"{request.partition or 'the target'} has several kinds of node, and the build may not cover the GPU of {names}"
    )
    return Finding("mixed-gpus", "warning", f"{message}\nSlurm's names do not tell it, and no job has seen it", fix)


def _no_gpu_listed(request: JobRequest, all_: Sequence[Partition]) -> Iterator[Finding]:
    """No error: some sites' GPU nodes have neither a Gres nor a feature to show for it."""
    if elsewhere := [partition.name for partition in all_ if partition.has_gpu]:
        yield Finding(
            "no-gpu-detected",
            "warning",
            f"Slurm lists no GPU in {request.partition or 'the target'}, and this build fails if its node has none",
            f"use -p {' or -p '.join(elsewhere)}; or name the GPU, for example: --gpu-arch 80",
        )
