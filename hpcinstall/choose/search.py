"""Find a set of modules with which the plan is sound, and say why each is in it, or why there is none."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from hpcinstall.choose.clash import clash_of
from hpcinstall.choose.hierarchy import Hierarchy, Level
from hpcinstall.choose.lessons import Lessons, Picks
from hpcinstall.choose.memory import recall, remember
from hpcinstall.choose.needs import Needs, curable, errors_of, needs_of
from hpcinstall.choose.ranking import Ranking
from hpcinstall.choose.trials import Judge, Replan, Trial, load_all
from hpcinstall.findings import Finding
from hpcinstall.folders import cache_dir, digest
from hpcinstall.modules.model import split_path
from hpcinstall.modules.offers import Offer
from hpcinstall.planner.assemble import Facts
from hpcinstall.planner.plan import Chosen, Plan
from hpcinstall.site.model import ModuleSettings, fits

# A try takes a second or more.
_MOST_TRIES, _MOST_DOUBTFUL_TRIES, _MOST_TRIES_FOR_BETTER = 16, 3, 2


@dataclass(frozen=True)
class Choice:
    env: Mapping[str, str]
    chosen: tuple[Chosen, ...] = ()
    clash: Optional[Finding] = None


def choose_modules(facts: Facts, plan: Plan, replan: Replan) -> Choice:
    """`plan` is that with the user's modules alone, which lacks something."""
    system, env, site = facts.survey.modules.system, facts.survey.env, facts.site.modules
    needs = needs_of(plan, facts.survey.stack.torch, facts.site.components)
    if not (system and system.command):
        return Choice(env)

    problems = [problem.message for problem in curable(plan)]
    key = digest(env.get("MODULEPATH"), plan.modules, needs, site, facts.source.demands, problems)
    memory = Path(cache_dir(env), "choices", f"{key}.json")
    if (chosen := recall(memory)) is not None:
        names = [each.module for each in chosen]
        after, _ = load_all(system, names, env)
        if after and not (names and errors_of(replan(after, names))):
            return Choice(after, chosen)

    lessons = Lessons()

    def rank(offers: dict[str, Offer], gates: Picks) -> Ranking:
        return Ranking(offers, gates, plan.modules, needs, site, lessons)

    hierarchy = Hierarchy(system, env, rank, tuple(needs.wanted))
    trials = _search(hierarchy, Judge(system, plan, needs, lessons, replan), needs)
    best = min(trials, key=lambda trial: trial.badness, default=None)
    chosen = tuple(_with_reasons(best, needs, lessons, site)) if best and best.plan else ()
    if best and not any(objection.is_fatal for objection in best.objections):
        remember(memory, chosen, _folders(hierarchy.opened, [*needs.wanted, *lessons.remedies]))
        return Choice(best.env or env, chosen)
    return Choice((best and best.env) or env, chosen, clash_of(trials, hierarchy.opened, needs, plan))


def _search(hierarchy: Hierarchy, judge: Judge, needs: Needs) -> list[Trial]:
    trials: list[Trial] = []
    left, doubtful = _MOST_TRIES, _MOST_DOUBTFUL_TRIES
    while left and (found := _next_set(hierarchy, needs, may_doubt=doubtful > 0)):
        level, picks, is_doubtful = found
        trials.append(trial := judge.trial(level, picks))
        if not trial.objections:
            break
        is_good_enough = not any(objection.is_fatal for objection in trial.objections)
        left, doubtful = min(left - 1, _MOST_TRIES_FOR_BETTER if is_good_enough else left), doubtful - is_doubtful
        if is_good_enough:
            doubtful = 0
    return trials


def _next_set(hierarchy: Hierarchy, needs: Needs, may_doubt: bool) -> tuple[Level, Picks, bool] | None:
    first = None
    for level in hierarchy:
        if all(map(level.ranking.has, needs.wanted)) and (picks := level.ranking.best(0)) is not None:
            if level.ranking.is_as_preferred(picks):
                return level, picks, False
            first = first or (level, picks, False)
    if first:
        return first
    # All levels are open now. Going without what none of them has is no doubt.
    lacking = [kind for kind in needs.wanted if not any(level.ranking.has(kind) for level in hierarchy.opened)]
    for doubts in range(2 * len(needs.wanted) + 2):
        for level in hierarchy.opened:
            if (picks := level.ranking.best(doubts, lacking)) is not None:
                # Leaving a library to the system is always worth a try.
                is_doubtful = doubts > sum(picks.get(kind, True) is None for kind in needs.wanted)
                if may_doubt or not is_doubtful:
                    return level, picks, is_doubtful
    return None


def _with_reasons(trial: Trial, needs: Needs, lessons: Lessons, site: ModuleSettings) -> Iterator[Chosen]:
    kinds = {offer.name: (kind, offer) for kind, offer in reversed(trial.picks.items()) if offer}
    for name in trial.names:
        if demander := trial.demanded_by.get(name):
            yield Chosen(name, f"{demander.name} demands it")
            continue
        kind, offer = kinds[name]
        reasons = [
            needs.wanted[kind].reason
            if kind in needs.wanted
            else lessons.remedies.get(kind, "it opens the way to the others")
        ]
        if kind == "cuda" and needs.bounds and not trial.objections:
            reasons.append(f"fits {', '.join(dict.fromkeys(bound.because for bound in needs.bounds))}")
        found = trial.plan.components.get(kind) if trial.plan else None
        if found and (built_for := found.traits.get("built_for_cuda")):
            reasons.append(f"made for CUDA {built_for}")
        if preferred := next((c for c in site.preferred if any(fits(name, pattern) for pattern in c.modules)), None):
            reasons.append(preferred.message or "the site prefers it")
        elif offer.is_default:
            reasons.append("the default")
        yield Chosen(name, "; ".join(reasons))


def _folders(levels: Sequence[Level], kinds: Sequence[str]) -> set[str]:
    """Those in which a new package, version or default would show."""
    roots = {folder for level in levels for folder in split_path(level.env.get("MODULEPATH"))}
    offers = {offer for level in levels for kind in kinds for offer in level.ranking.offers_of(kind)}
    return roots | {str(Path(offer.folder, offer.name).parent) for offer in offers}
