"""Walk a module hierarchy, where a compiler, toolkit or MPI opens the folder of what was built with it.

`module spider` would load every such module. Here only the promising ones are, and only their folders are listed.
"""

from __future__ import annotations

import heapq
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from hpcinstall.choose.lessons import Picks
from hpcinstall.choose.ranking import Ranking
from hpcinstall.components.module_names import is_of_kind
from hpcinstall.modules.model import ModuleSystem, split_path
from hpcinstall.modules.offers import Offer, list_offers
from hpcinstall.modules.subshell import try_load

GATE_KINDS = ("cuda", "rocm", "gcc", "mpi", "intel", "nvhpc", "clang")
_COMPILERS = {"gcc", "intel", "nvhpc", "clang"}
_MOST_LEVELS = 30  # that are opened, all told
_ANY_OTHER = ".*"
_NOT_FOR_ALL = re.compile(r"own|test|deprecat|experiment|legacy|unsupported|old|beta|dev|user|private", re.IGNORECASE)


@dataclass(frozen=True)
class Level:
    gates: Picks  # the modules that lead to it, in order
    env: Mapping[str, str]
    offers: dict[str, Offer]
    ranking: Ranking


class Hierarchy:
    """Levels are opened as they are asked for, and kept."""

    def __init__(
        self,
        system: ModuleSystem,
        env: Mapping[str, str],
        rank: Callable[[dict[str, Offer], Picks], Ranking],
        wanted: tuple[str, ...],
    ) -> None:
        self._system, self._rank, self._wanted = system, rank, wanted
        self._loaded = split_path(env.get("LOADEDMODULES"))
        offers = {offer.name: offer for offer in list_offers(system, env)}
        self.opened = [Level({}, env, offers, rank(offers, {}))]
        self._rest = self._open_more()

    def __iter__(self) -> Iterator[Level]:
        yield from list(self.opened)
        while len(self.opened) < _MOST_LEVELS and (level := next(self._rest, None)):
            self.opened.append(level)
            yield level

    def _open_more(self) -> Iterator[Level]:
        """First below the level that has the most of what is wanted, and there through the likeliest modules."""
        waiting: list[tuple[tuple[int, int, int], int, Level, str, Offer]] = []
        seen: set[object] = set()
        order = itertools.count()

        def add_gates(level: Level, distance: int) -> None:
            lacking = sum(not level.ranking.has(kind) for kind in self._wanted)
            for kind, place, offer in self._gates(level):
                priority = (level.ranking.doubts(level.gates, kind, offer), lacking, distance + place + 1)
                heapq.heappush(waiting, (priority, next(order), level, kind, offer))

        add_gates(self.opened[0], 0)
        while waiting and len(seen) < 2 * _MOST_LEVELS:
            priority, _, above, kind, offer = heapq.heappop(waiting)
            gates = {**above.gates, kind: offer}
            if (key := frozenset(gates.values())) not in seen:
                seen.add(key)
                if level := self._open(above, gates, offer):
                    yield level
                    add_gates(level, priority[-1])

    def _gates(self, level: Level) -> Iterator[tuple[str, int, Offer]]:
        names = [*self._loaded, *(offer.name for offer in level.gates.values() if offer)]
        taken = {kind for kind in GATE_KINDS if any(is_of_kind(name, kind) for name in names)}
        taken |= _COMPILERS if taken & _COMPILERS else set()
        for kind in (kind for kind in GATE_KINDS if kind not in taken):
            offers = (
                o
                for o in level.ranking.offers_of(kind)
                if o.opens_a_folder and not level.ranking.is_barred(level.gates, o)
            )
            start = 0 if kind in ("gcc", *self._wanted) else 2
            yield from ((kind, place, offer) for place, offer in enumerate(offers, start))
        # Some sites keep each year's software behind a module.
        if not level.gates and not all(map(level.ranking.has, self._wanted)):
            others = (
                o for o in level.ranking.offers_of(_ANY_OTHER) if o.opens_a_folder and not _NOT_FOR_ALL.search(o.name)
            )
            stacks = (o for o in others if not any(is_of_kind(o.name, kind) for kind in GATE_KINDS))
            yield from (("stack", place, offer) for place, offer in enumerate(stacks, 3))

    def _open(self, above: Level, gates: Picks, gate: Offer) -> Level | None:
        env, _ = try_load(self._system, gate.name, above.env)
        if env is None or not set(self._loaded) <= set(split_path(env.get("LOADEDMODULES"))):
            return None
        new = [
            folder
            for folder in split_path(env.get("MODULEPATH"))
            if folder not in split_path(above.env.get("MODULEPATH"))
        ]
        # Lmod would put back the folders that its own table has.
        listing = {name: value for name, value in env.items() if not name.startswith("_ModuleTable")}
        more = list_offers(self._system, {**listing, "MODULEPATH": ":".join(new)}) if new else []
        offers = {**above.offers, **{offer.name: offer for offer in more}}
        return Level(gates, env, offers, self._rank(offers, gates))
