"""What to type after a job ran out of time or memory."""

from __future__ import annotations

import shlex

from hpcinstall.planner.plan import Plan
from hpcinstall.slurm.model import format_minutes, parse_megabytes, parse_minutes


def better_numbers(plan: Plan, is_check: bool = False) -> dict[str, str]:
    """By finding id."""
    if is_check:
        script = shlex.quote(f"{plan.plan_dir}/check.sbatch")
        return {"time-limit": f"sbatch -t 60 {script}", "out-of-memory": f"sbatch --mem 16G {script}"}
    submit = f"hpcinstall submit {shlex.quote(plan.plan_dir)}"
    return {"time-limit": _more_time(plan, submit), "out-of-memory": _more_memory(plan, submit)}


def _more_time(plan: Plan, submit: str) -> str:
    minutes = parse_minutes(plan.job.time or "") if plan.job else None
    longer = min(max(2 * minutes, 30), plan.ceilings.minutes or 2**31) if minutes else 0
    # At the partition's limit, another job of the same length still goes on from what was built.
    return f"{submit} -t {format_minutes(longer)}" if longer > (minutes or 0) else submit


def _more_memory(plan: Plan, submit: str) -> str:
    """Twice as much for each compiler. More memory alone would only start more of them."""
    cpus = (plan.job.cpus_per_task if plan.job else plan.local_cpus) or 1
    memory = parse_megabytes(plan.job.mem or "") if plan.job else None
    if not memory:
        return f"{submit} -c {cpus // 2}" if cpus > 1 else "use a machine or partition with more memory"
    at_once = max(1, min(cpus, memory // plan.memory_per_compiler_mb))
    more = max(memory, min(2 * memory, plan.ceilings.memory_mb or 2 * memory))
    fewer = max(1, at_once * more // (2 * memory))
    if (more, fewer) == (memory, at_once):
        return "use a partition with more memory"
    return f"{submit} --mem {more}M -c {fewer}"
