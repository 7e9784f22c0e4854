"""The loaded modules, against what the site forbids or knows to be bad."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from hpcinstall.components.model import Problem, Swap
from hpcinstall.modules.model import package_of
from hpcinstall.site.model import ModuleSettings


def check_module_rules(loaded: Sequence[str], rules: ModuleSettings) -> Iterator[Problem]:
    for finding_id, verb, combinations in (
        ("forbidden-modules", "forbids", rules.forbidden),
        ("known-bad-modules", "knows a fault of", rules.known_bad),
    ):
        for combination in combinations:
            if names := combination.among(loaded):
                message = "\n".join(filter(None, [f"the site {verb} {' with '.join(names)}", combination.message]))
                swaps = tuple(Swap(re.escape(package_of(name)), name) for name in reversed(names))
                yield Problem(
                    finding_id, "error", message, f"module unload {names[-1]}, or load another version", swaps
                )
