"""A set of modules to try, and what the tries so far have shown."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Optional

from hpcinstall.components.model import Swap
from hpcinstall.modules.offers import Offer
from hpcinstall.versions import Version

# A kind of module, with the one that is taken for it, or with none.
Pick = tuple[str, Optional[Offer]]
Picks = dict[str, Optional[Offer]]


@dataclass
class Lessons:
    failed: list[frozenset[Pick]] = field(default_factory=list)  # no set may hold all of one of these
    hints: list[tuple[frozenset[Pick], Swap]] = field(default_factory=list)  # beside these, such versions may do
    versions: dict[Pick, Version] = field(default_factory=dict)
    built_for: dict[Offer, Version] = field(default_factory=dict)  # CUDA
    remedies: dict[str, str] = field(default_factory=dict)  # kinds that only a problem calls for, and why

    def rules_out(self, picks: Picks, is_whole: bool) -> bool:
        def holds(kind: str, offer: Offer | None) -> bool:
            return (is_whole or kind in picks) and picks.get(kind) == offer

        return any(all(holds(*pick) for pick in failed) for failed in self.failed)
