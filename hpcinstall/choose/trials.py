"""Try a set of modules: load it in a subshell, plan with it, and learn from what is wrong."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Optional

from hpcinstall.choose.hierarchy import Level
from hpcinstall.choose.lessons import Lessons, Pick, Picks
from hpcinstall.choose.needs import Needs
from hpcinstall.components.catalog import catalog
from hpcinstall.components.model import Problem, Swap
from hpcinstall.modules.model import ModuleSystem, package_of, split_path
from hpcinstall.modules.offers import Offer
from hpcinstall.modules.subshell import try_command
from hpcinstall.planner.plan import Plan
from hpcinstall.versions import numbers

# The plan in this environment. The modules that are named were loaded for the user.
Replan = Callable[[Mapping[str, str], Sequence[str]], Plan]


@dataclass(frozen=True)
class Objection:
    against: frozenset[Pick]
    says: str
    is_fatal: bool = True
    need: Optional[str] = None
    swaps: tuple[Swap, ...] = ()  # the versions that would meet it


@dataclass(frozen=True)
class Trial:
    picks: Picks
    names: tuple[str, ...]  # in load order
    env: Optional[Mapping[str, str]] = None  # None: they did not load
    plan: Optional[Plan] = None
    objections: tuple[Objection, ...] = ()
    demanded_by: Mapping[str, Optional[Offer]] = field(default_factory=dict)

    @property
    def badness(self) -> tuple[bool, int, int]:
        return self.plan is None, sum(each.is_fatal for each in self.objections), len(self.objections)


def load_all(
    system: ModuleSystem, names: Sequence[str], env: Mapping[str, str]
) -> tuple[Mapping[str, str] | None, str]:
    """The environment if all of them are loaded, and all that was before still is; else the reason."""
    after, said = try_command(system, ["load", *names], env) if names else (dict(env), "")
    loaded = split_path((after or {}).get("LOADEDMODULES"))
    lost = [name for name in (*split_path(env.get("LOADEDMODULES")), *names[:-1]) if name not in loaded]
    if after and not lost and (not names or names[-1] in loaded):
        return after, ""
    if after and lost and names[-1] in loaded:
        other = next((name for name in loaded if package_of(name) == package_of(lost[0])), None)
        return None, f"{names[-1]} " + (f"needs {other}, and {lost[0]} is loaded" if other else f"takes away {lost[0]}")
    return None, f"{names[-1]} does not load: {' '.join(said.split())[:200]}".removesuffix(": ")


def _load_order(level: Level, picks: Picks, kinds: Sequence[str]) -> dict[str, Offer | None]:
    return level.ranking.in_load_order([offer for kind in kinds if (offer := picks[kind])])


@dataclass(frozen=True)
class Judge:
    system: ModuleSystem
    before: Plan
    needs: Needs
    lessons: Lessons
    replan: Replan

    def trial(self, level: Level, picks: Picks) -> Trial:
        # A library may look for its compiler or toolkit as it loads.
        own = sorted((kind for kind in picks if picks[kind] and kind not in level.gates), key=catalog().__contains__)
        more = _load_order(level, picks, own)
        names = (*(offer.name for offer in level.gates.values() if offer), *more)
        env, _ = load_all(self.system, list(more), level.env)
        if env is None:
            trial = Trial(picks, names, objections=(self._why_not_loaded(level, picks, own),))
        else:
            plan = self.replan(env, names) if names else self.before
            trial = Trial(picks, names, env, plan, tuple(self._objections(plan, level, picks)), more)
        self.lessons.failed += (objection.against for objection in trial.objections if objection.is_fatal)
        # What is only second best rules out nothing but this very set.
        self.lessons.failed.append(
            frozenset(picks.items()) | {(kind, picks.get(kind)) for kind in self.lessons.remedies}
        )
        return trial

    def _why_not_loaded(self, level: Level, picks: Picks, kinds: Sequence[str]) -> Objection:
        """The first that fails, with those before it that it cannot do without failing."""

        def reason(kinds: Sequence[str]) -> str:
            return load_all(self.system, list(_load_order(level, picks, kinds)), level.env)[1]

        guilty = next((list(kinds[:count]) for count in range(1, len(kinds)) if reason(kinds[:count])), list(kinds))
        for kind in guilty[:-1]:
            fewer = [other for other in guilty if other != kind]
            # One that needs another to be loaded first fails without it too, but in other words.
            guilty = fewer if reason(fewer) == reason(guilty) else guilty
        return Objection(frozenset((kind, picks[kind]) for kind in [*level.gates, *guilty]), reason(guilty))

    def _objections(self, plan: Plan, level: Level, picks: Picks) -> list[Objection]:
        new = set(plan.modules) - set(self.before.modules)
        objections = self._of_the_files(plan, picks, new)
        for problem in (f for f in plan.findings if isinstance(f, Problem) and f.severity != "note"):
            blamed = {swap: self._blamed(swap, level, picks, new) for swap in problem.swaps}
            # Of several missing packages, one that is there now is no longer named.
            groups = [[swap] for swap in blamed] if problem.id == "dependency-not-found" else [list(blamed)]
            for swaps in groups:
                against = frozenset(pick for swap in swaps for pick in blamed[swap])
                is_fatal = problem.severity == "error" or (problem.id == "cuda-version-mismatch" and bool(problem.need))
                if against and (problem.severity == "error" or any(offer for _, offer in against)):
                    says = problem.message.partition("\n")[0]
                    objections.append(Objection(against, says, is_fatal, problem.need, problem.swaps))
                    self._note_remedies(problem, [swap for swap in swaps if blamed[swap]], against)
        return objections

    def _note_remedies(self, problem: Problem, swaps: Sequence[Swap], against: frozenset[Pick]) -> None:
        for swap in swaps:
            if not swap.replaces and swap.kind not in self.needs.wanted:
                self.lessons.remedies.setdefault(swap.kind, "without it, " + problem.message.partition("\n")[0])
            # The kinds are settled in order, so a hint can only lean on the toolkit.
            beside = frozenset(pick for pick in against if pick[0] == "cuda" != swap.kind)
            if swap.kind != "cuda" or len(against) == 1:
                self.lessons.hints.append((beside, swap))

    def _blamed(self, swap: Swap, level: Level, picks: Picks, new: set[str]) -> list[Pick]:
        """The picks to change, where the swap is the chooser's to make."""
        if not swap.replaces:
            is_open = picks.get(swap.kind) or level.ranking.has(swap.kind)
            return [(swap.kind, picks.get(swap.kind))] if is_open else []
        if swap.replaces not in new:
            return []
        taken = [(kind, offer) for kind, offer in picks.items() if offer]
        itself: list[Pick] = [(kind, offer) for kind, offer in taken if offer.name == swap.replaces]
        bringers: list[Pick] = [pick for pick in taken if swap.replaces in level.ranking.brought_by(pick[1].name)]
        return itself or bringers[:1] or [*taken]

    def _of_the_files(self, plan: Plan, picks: Picks, new: set[str]) -> list[Objection]:
        objections = []
        for kind, offer in picks.items():
            found = plan.components.get(kind)
            if not (offer and kind in catalog() and kind in self.needs.wanted):
                continue
            against = frozenset([(kind, offer)])
            if not (found and found.module in new):
                objections.append(Objection(against, f"{offer.name} gives no {catalog()[kind].title}"))
            elif found.module == offer.name:
                self.lessons.versions[kind, offer] = numbers(found.version)
                self.lessons.built_for[offer] = numbers(found.traits.get("built_for_cuda"))
                if found.vendor == "reference":
                    objections.append(Objection(against, f"{offer.name} is the slow reference", is_fatal=False))
        taken = frozenset(pick for pick in picks.items() if pick[1])
        for name, earlier in self.before.components.items():
            now = plan.components.get(name)
            if earlier.requested and name in catalog() and now and now.module in new:
                own = frozenset(pick for pick in taken if pick[1] and pick[1].name == now.module)
                objections.append(Objection(own or taken, f"{now.module} would take the place of {earlier.source}"))
        return objections
