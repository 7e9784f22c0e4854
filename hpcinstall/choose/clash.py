"""Say why no set of modules fits: which two needs clash, or what stands against the one."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from hpcinstall.choose.hierarchy import Level
from hpcinstall.choose.needs import Needs
from hpcinstall.choose.trials import Objection, Trial
from hpcinstall.components.model import Swap
from hpcinstall.findings import Finding
from hpcinstall.planner.plan import Plan

_REASONS_SHOWN = 6
_HEADLINE = "no set of the available modules fits"


def clash_of(trials: Sequence[Trial], levels: Sequence[Level], needs: Needs, before: Plan) -> Finding | None:
    """None if no module was worth a try: what is missing is then said as it is."""
    barred = {o.name: rule for level in levels for kind in needs.wanted for o, rule in level.ranking.barred(kind)}
    bars = [f"the site bars {name}" + f": {rule.message}" * bool(rule.message) for name, rule in barred.items()]
    if not any(trial.names for trial in trials) and not bars:
        return None
    fatal = [objection for trial in trials for objection in trial.objections if objection.is_fatal]
    tried = dict.fromkeys(
        f"with {' and '.join(sorted(o.name for _, o in each.against if o)) or 'no other module'}: {each.says}"
        for each in fatal
    )
    lines = [_headline(fatal, before, list(barred)), *list(tried)[:_REASONS_SHOWN], *bars[:_REASONS_SHOWN]]
    fix = "give up one of those needs, or ask for the module that is lacking; -m names one yourself"
    if before.modules:
        fix = f"what is loaded stays, and may hide others, so try without it: {' '.join(before.modules[-3:])}; or {fix}"
    return Finding("modules-clash", "error", "\n".join(lines), fix)


def _headline(objections: Sequence[Objection], before: Plan, barred: Sequence[str]) -> str:
    stated = [objection for objection in objections if objection.need]
    for one, other in combinations(stated, 2):
        if any(_exclude(a, b) for a in one.swaps for b in other.swaps):
            return f"{_HEADLINE}: {one.need}, and {other.need}"
    if not stated:
        says = f"the site bars {', '.join(barred)}" if barred else objections and objections[0].says
        return f"{_HEADLINE}: {says}" if says else _HEADLINE
    kept = next((swap.replaces for swap in stated[0].swaps if swap.replaces in before.modules), None)
    obstacle = f"the site bars {', '.join(barred)}" if barred else "no module on offer gives that"
    return f"{_HEADLINE}: {stated[0].need}, and {f'{kept} is loaded' if kept else obstacle}"


def _exclude(one: Swap, other: Swap) -> bool:
    """Whether no version would do for both."""
    limits = [below for below in (one.below, other.below) if below]
    least = max(one.at_least, other.at_least)
    return one.kind == other.kind and bool(limits) and (*least, 0, 0)[:2] >= (*min(limits), 0)[:2]
