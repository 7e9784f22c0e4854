"""Which sets of modules to try, the likeliest first. Names and earlier tries only give the order: a try decides."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from hpcinstall.choose.lessons import Lessons, Picks
from hpcinstall.choose.needs import Needs
from hpcinstall.components.catalog import catalog
from hpcinstall.components.module_names import cuda_in, gcc_in, is_in_range, is_of_kind, version_in
from hpcinstall.modules.model import package_of
from hpcinstall.modules.offers import Offer
from hpcinstall.site.model import Combination, ModuleSettings, fits
from hpcinstall.versions import Version

_MOST_OF_A_KIND = 60
_MOST_STEPS = 2000  # of one search through the names
# Bright has cuda12.2/blas/12.2.1 beside cuda12.2/toolkit/12.2.1, and most builds want 32-bit integers.
_ODD = re.compile(r"/(blas|fft|nsight|profiler)/|ilp64|int64|[-_]i8\b|debug|beta|\drc\d", re.IGNORECASE)


class Ranking:
    """For one list of offers, in which the modules of `fixed` are loaded already, besides the user's."""

    def __init__(
        self,
        offers: Mapping[str, Offer],
        fixed: Picks,
        loaded: Sequence[str],
        needs: Needs,
        site: ModuleSettings,
        lessons: Lessons,
    ) -> None:
        self._offers, self._fixed, self._loaded = offers, fixed, loaded
        self._needs, self._site, self._lessons = needs, site, lessons
        self._of_kind: dict[str, list[Offer]] = {}
        self._brought: dict[str, frozenset[str]] = {}
        self._parts: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._steps = 0

    def offers_of(self, kind: str) -> list[Offer]:
        """The best first. A package that is loaded is left alone."""
        if kind not in self._of_kind:
            taken = {*map(package_of, self._loaded)}
            found = [
                o for name, o in self._offers.items() if self._may_give(name, kind) and package_of(name) not in taken
            ]
            found.sort(key=lambda offer: self._standing(kind, offer), reverse=True)
            self._of_kind[kind] = found
        return self._of_kind[kind]

    def is_as_preferred(self, picks: Picks) -> bool:
        """Whether each kind that the site has a preference for has it."""
        patterns = [pattern for combination in self._site.preferred for pattern in combination.modules]
        concerned = (o for kind, o in picks.items() if o and any(is_of_kind(pattern, kind) for pattern in patterns))
        return all(self._preference(offer, {}) for offer in concerned)

    def barred(self, kind: str) -> Iterator[tuple[Offer, Combination]]:
        for rule in (*self._site.forbidden, *self._site.known_bad):
            yield from (
                (offer, rule) for offer in self.offers_of(kind) if any(fits(offer.name, p) for p in rule.modules)
            )

    def has(self, kind: str) -> bool:
        return kind in self._fixed or bool(self.offers_of(kind))

    def best(self, doubts: int, lacking: Iterable[str] = ()) -> Picks | None:
        """The first set that is not ruled out, and has at most so many doubts. `lacking` is on offer nowhere."""
        kinds = [
            kind for kind in {**self._needs.wanted, **self._lessons.remedies} if kind not in (*self._fixed, *lacking)
        ]
        picks: Picks = {}
        for kind, offer in self._fixed.items():
            if self.is_barred(picks, offer):
                return None
            doubts -= self.doubts(picks, kind, offer)
            picks[kind] = offer
        self._steps = 0
        return self._complete(picks, kinds, doubts) if doubts >= 0 else None

    def brought_by(self, name: str) -> frozenset[str]:
        """It, and the modules that it is likely to load."""
        if name not in self._brought:
            self._brought[name] = frozenset([name])  # for a circle
            loads = self._offers[name].loads if name in self._offers else ()
            self._brought[name] = self._brought[name].union(*map(self.brought_by, loads))
        return self._brought[name]

    def in_load_order(self, offers: Sequence[Offer]) -> dict[str, Offer | None]:
        """Their names, each after those that it demands. A demanded one comes with the module that does."""
        order: dict[str, Offer | None] = {}
        entered = {*self._loaded, *(offer.name for offer in self._fixed.values() if offer)}

        def add(offer: Offer, demander: Offer | None) -> None:
            if offer.name in entered:
                return
            entered.add(offer.name)
            for demand in (demand for demand in offer.demands if not any(fits(name, demand) for name in entered)):
                fitting = (other for name, other in self._offers.items() if fits(name, demand))
                if best := max(fitting, key=lambda o: (o in offers, o.is_default), default=None):
                    add(best, offer)
            order[offer.name] = None if offer in offers else demander

        for offer in offers:
            add(offer, None)
        return order

    def is_barred(self, picks: Picks, offer: Offer | None) -> bool:
        rules = (*self._site.forbidden, *self._site.known_bad)
        if not (rules and offer):
            return False
        before = self._names(picks)
        return any(rule.among([*before, *self.brought_by(offer.name)]) and not rule.among(before) for rule in rules)

    def doubts(self, picks: Picks, kind: str, offer: Offer | None) -> int:
        """How much speaks against adding this to those."""
        if offer is None:
            return int(kind in self._needs.wanted)
        version = self._version(offer, kind)
        bounds = [bound.versions for bound in self._needs.bounds]
        bounds += (swap for beside, swap in self._lessons.hints if all(picks.get(k) == o for k, o in beside))
        misfits = {(b.at_least, b.below) for b in bounds if b.kind == kind and not is_in_range(version, b)}
        cuda, built_for = self._cuda(picks), self._built_for(kind, offer)
        is_for_another_cuda = bool(cuda and built_for and cuda[0] != built_for[0])
        there = {package_of(name): name for name in self._names(picks)}
        would_replace = any(not fits(there.get(package_of(name), name), name) for name in self.brought_by(offer.name))
        detours = self._is_a_namesake(kind, offer) + self._doubts_of_a_suite(picks, kind, offer)
        return bool(misfits) + (is_for_another_cuda or would_replace) + detours

    def _complete(self, picks: Picks, kinds: Sequence[str], doubts: int) -> Picks | None:
        self._steps += 1
        if self._lessons.rules_out(picks, is_whole=not kinds) or self._steps > _MOST_STEPS:
            return None
        if not kinds:
            return picks
        choices = [list(self._choices(picks, kind, doubts)) for kind in kinds]
        if not all(choices):
            return None
        for offer, cost in choices[0]:
            if found := self._complete({**picks, kinds[0]: offer}, kinds[1:], doubts - cost):
                return found
        return None

    def _choices(self, picks: Picks, kind: str, doubts: int) -> Iterator[tuple[Offer | None, int]]:
        need, cuda = self._needs.wanted.get(kind), self._cuda(picks)
        brought = self._names(picks)
        gccs = set(filter(None, map(gcc_in, brought)))
        offers = sorted(
            self.offers_of(kind),
            key=lambda o: (
                o.name in brought,
                self._preference(o, picks),
                bool(cuda) and self._built_for(kind, o) == cuda[:2],
                not (gccs and gcc_in(o.name)) or gcc_in(o.name) in gccs,
            ),
            reverse=True,
        )
        judged = (
            (offer, self.doubts(picks, kind, offer))
            for offer in offers[:_MOST_OF_A_KIND]
            if not self.is_barred(picks, offer)
        )
        costs: list[tuple[Offer | None, int]] = [*judged]
        if not need or need.is_on_the_system:
            costs.insert(0, (None, self.doubts(picks, kind, None)))
        return (choice for choice in sorted(costs, key=lambda choice: choice[1]) if choice[1] <= doubts)

    def _standing(self, kind: str, offer: Offer) -> tuple[object, ...]:
        words = catalog()[kind].best_modules if kind in catalog() else ()
        package = package_of(offer.name).lower()
        place = next((place for place, word in enumerate(words) if word in package), len(words))
        is_torchs = kind == "cuda" and self._version(offer, kind)[:2] == self._needs.best_cuda[:2] != ()
        # GCCcore is a part of GCC.
        is_plain = not (_ODD.search(offer.name) or package.endswith("core"))
        is_plain = is_plain and is_of_kind(offer.name, kind)
        keeps_compiler = "byo-compiler" in package
        return (
            self._preference(offer, {}),
            is_plain,
            keeps_compiler,
            -place,
            is_torchs,
            offer.is_default,
            version_in(offer.name),
        )

    def _preference(self, offer: Offer, picks: Picks) -> int:
        """Highest for the site's first combination that has it and agrees with the picks."""
        names = [offer.name for offer in picks.values() if offer]
        for place, combination in enumerate(self._site.preferred):
            patterns = self._with_what_they_load(combination.modules)
            rivals = [name for name in [*self._loaded, *names] if any(fits(name, package_of(p)) for p in patterns)]
            if all(any(fits(name, pattern) for pattern in patterns) for name in [offer.name, *rivals]):
                return len(self._site.preferred) - place
        return 0

    def _with_what_they_load(self, patterns: tuple[str, ...]) -> tuple[str, ...]:
        """A toolchain such as foss/2024a stands for its parts."""
        if patterns not in self._parts:
            named = (name for name in self._offers if any(fits(name, pattern) for pattern in patterns))
            self._parts[patterns] = (*patterns, *{part for name in named for part in self.brought_by(name)})
        return self._parts[patterns]

    def _may_give(self, name: str, kind: str) -> bool:
        suites = catalog()[kind].bundled_in if kind in catalog() else None
        is_hidden = any(p.name == kind and p.module and fits(name, p.module) for p in self._needs.hidden_in)
        return is_of_kind(name, kind) or is_hidden or bool(suites and is_of_kind(name, suites))

    def _doubts_of_a_suite(self, picks: Picks, kind: str, offer: Offer) -> int:
        """It brings its own toolkit and compilers, so it is not taken where others will do."""
        if is_of_kind(offer.name, kind) or offer in picks.values() or self._preference(offer, {}):
            return 0
        need = self._needs.wanted.get(kind)
        is_toolkit_open = "cuda" in self._needs.wanted and "cuda" not in picks  # the suite may yet be that too
        brings_a_second = kind != "cuda" and self._may_give(offer.name, "cuda") and not is_toolkit_open
        return 2 if brings_a_second else bool(need and need.is_on_the_system)

    def _is_a_namesake(self, kind: str, offer: Offer) -> bool:
        """As nccl-tests and aws-ofi-nccl are, where there is also an nccl."""
        if kind not in catalog() or catalog()[kind].module_names or not is_of_kind(offer.name, kind):
            return False
        own = rf"(lib|cray-)?{kind}[-_\d.]*(cuda.*|parallel|serial|\.?mpi)?"
        return not is_of_kind(offer.name, own) and any(is_of_kind(other.name, own) for other in self.offers_of(kind))

    def _names(self, picks: Picks) -> list[str]:
        return [*self._loaded, *(name for offer in picks.values() if offer for name in self.brought_by(offer.name))]

    def _version(self, offer: Offer, kind: str) -> Version:
        named = version_in(offer.name) if is_of_kind(offer.name, kind) else ()  # a suite's is not its parts'
        return self._lessons.versions.get((kind, offer)) or named

    def _cuda(self, picks: Picks) -> Version:
        return self._version(toolkit, "cuda") if (toolkit := picks.get("cuda")) else self._needs.cuda

    def _built_for(self, kind: str, offer: Offer) -> Version:
        return () if kind == "cuda" else self._lessons.built_for.get(offer) or cuda_in(offer.name)
