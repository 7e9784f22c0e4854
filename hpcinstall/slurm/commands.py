"""Call sinfo, sbatch and squeue. Their hazards are handled here and nowhere else.

Output is asked for in a format of our own, since --json differs between releases and ignores filters.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from hpcinstall.findings import FindingError, refusal
from hpcinstall.process import Outcome, run, which
from hpcinstall.slurm.model import JobRequest, NodeType, Partition, QueuedJob, parse_gpus, parse_minutes
from hpcinstall.slurm.qos import QOS_COLUMNS, parse_qos, under_qos

# Such variables beat #SBATCH lines, and hide jobs and partitions from a listing.
_OVERRIDES = ("SBATCH_", "SQUEUE_", "SINFO_")
# Sites tell users to set these in .bashrc. They stay, unless the plan has a value of its own.
_PERSONAL = {"SBATCH_ACCOUNT": "account", "SBATCH_QOS": "qos", "SBATCH_RESERVATION": "reservation"}
# What the clients say where they are installed but belong to no cluster.
_UNCONFIGURED = "Could not establish a configuration source"


def read_partitions(
    env: Mapping[str, str], include_hidden: bool = False, qos: str | None = None
) -> tuple[Partition, ...] | None:
    """Each with the limits that hold there for a job of that QOS. None where there is no Slurm."""
    if not which("sbatch", env):
        return None
    command = ["sinfo", "--noheader", "--exact", "--format=%P|%a|%l|%c|%B|%m|%G|%f"]
    outcome = run(command + ["--all"] * include_hidden, _without_overrides(env))
    if _UNCONFIGURED in outcome.stderr:
        return None
    if not outcome.ok:
        raise _unreachable(outcome)
    # sinfo has no column for these limits. Where scontrol fails, they go unchecked.
    details = run(["scontrol", "--all", "--oneliner", "show", "partition"], _without_overrides(env)).stdout
    partitions = parse_partitions(outcome.stdout, details)
    if not (qos or any(partition.qos for partition in partitions)):
        return partitions
    command = ["sacctmgr", "--noheader", "--parsable2", "show", "qos", f"format={QOS_COLUMNS}"]
    known = parse_qos(run(command, env, timeout=10).stdout)
    return tuple(under_qos(partition, known.get(partition.qos or ""), known.get(qos or "")) for partition in partitions)


def parse_partitions(listing: str, details: str = "") -> tuple[Partition, ...]:
    rows = [row for line in listing.splitlines() if len(row := line.strip().split("|", 7)) == 8]
    node_types: dict[tuple[str, str, str], dict[NodeType, None]] = {}
    for name, state, limit, cpus, cpu_limit, memory, gres, features in rows:
        usable = min(_number(cpus), _number(cpu_limit) or _number(cpus))
        named = tuple(feature for feature in features.split(",") if feature not in ("", "(null)"))
        found = node_types.setdefault((name, state, limit), {})
        if usable:  # a partition with no nodes has a row too
            gpus = parse_gpus(gres)
            kinds, counts = tuple(kind for kind, _ in gpus), tuple(count for _, count in gpus)
            found[NodeType(usable, _number(memory), kinds, named, counts)] = None
    settings = (dict(re.findall(r"(\w+)=(\S+)", line)) for line in details.splitlines())
    by_name = {each.get("PartitionName"): each for each in settings}
    partitions = []
    for (name, state, limit), nodes in node_types.items():
        own = by_name.get(name.removesuffix("*"), {})
        partitions.append(
            Partition(
                name.removesuffix("*"),
                tuple(nodes),
                is_default=name.endswith("*"),
                is_up=state == "up",
                max_minutes=parse_minutes(limit),
                min_nodes=_number(own.get("MinNodes", "")),
                max_memory_per_node_mb=_number(own.get("MaxMemPerNode", "")) or None,
                max_memory_per_cpu_mb=_number(own.get("MaxMemPerCPU", "")) or None,
                qos=None if own.get("QoS") == "N/A" else own.get("QoS"),
            )
        )
    return tuple(partitions)


def submit(script: Path, request: JobRequest, env: Mapping[str, str]) -> str:
    """Returns the job's id."""
    personal = {
        name: env[name] for name, option in _PERSONAL.items() if name in env and option not in request.options()
    }
    outcome = run(["sbatch", "--parsable", str(script)], {**_without_overrides(env), **personal})
    # A site's wrapper or submit filter may print lines of its own.
    job_id = re.search(r"^(\d+)(;\S+)?$", outcome.stdout, re.MULTILINE)
    if not outcome.ok or not job_id:
        raise refusal(
            "submit-refused",
            f"Slurm did not take the job\n{(outcome.stderr or outcome.stdout).strip()}\nit asked for {request}",
            "plan again with the options that this site wants (-p, -A, -q, -C, -t, -c, --mem, --gres)",
        )
    return job_id[1]


def read_my_jobs(env: Mapping[str, str]) -> list[QueuedJob]:
    """All of this user's jobs that the controller still knows, in one query.

    Asking by id is no use: a purged id fails just as an unreachable controller does.
    """
    # A job's name can hold any printable separator.
    columns = "\x1f".join(["%A", "%T", "%r", "%N", "%j", "%o"])
    command = ["squeue", "--noheader", "--all", "--states=all", f"--user={os.getuid()}", f"--format={columns}"]
    outcome = run(command, _without_overrides(env))
    if not outcome.ok:
        raise _unreachable(outcome)
    rows = (line.split("\x1f") for line in outcome.stdout.split("\n"))
    return [QueuedJob(*row) for row in rows if len(row) == 6 and row[0].isdigit()]


def _number(text: str) -> int:
    match = re.match(r"\d+", text)
    return int(match[0]) if match else 0


def _without_overrides(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if not name.startswith(_OVERRIDES)}


def _unreachable(outcome: Outcome) -> FindingError:
    return refusal(
        "slurm-unreachable",
        f"Slurm does not answer\n{outcome.stderr.strip()}",
        "check it with `scontrol ping`, and try again when it is back",
    )
