"""The schema of vocabulary.yaml, and the questions that it answers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Optional

from hpcinstall.shipped_files import load_table


@dataclass(frozen=True)
class Signs:
    words: tuple[str, ...]  # in the names of switches
    packages: tuple[str, ...]  # for find_package
    files: tuple[str, ...]  # libraries and headers, without "lib" and the ending
    weak_words: tuple[str, ...] = ()
    vendor_packages: tuple[str, ...] = ()  # one implementation, which may be one of several that are tried
    commands: tuple[str, ...] = ()
    language: Optional[str] = None


@dataclass(frozen=True)
class SettingRule:
    component: str
    value: str


@dataclass(frozen=True)
class Vocabulary:
    components: dict[str, Signs]
    switch: str
    lone_switch: str
    not_a_switch: tuple[str, ...]
    settings: dict[str, SettingRule]
    vendored_folders: tuple[str, ...]
    test_folders: tuple[str, ...]

    def is_switch(self, option: str, component: str) -> bool:
        return self._fits(self.switch, option, component)

    def is_switch_if_alone(self, option: str, component: str) -> bool:
        return self._fits(self.lone_switch, option, component)

    def is_switch_if_guarding(self, option: str, component: str) -> bool:
        words = {name: signs.words + signs.weak_words for name, signs in self.components.items()}
        # USE_CUDA_AWARE_MPI is about more than MPI, and a loaded MPI does not ask for it.
        others = [word for name in words if name != component for word in words[name]]
        is_named_for_it = option.lower().rpartition("_")[2] in words[component]
        return is_named_for_it and not _holds(option, [*self.not_a_switch, *others])

    def _fits(self, pattern: str, option: str, component: str) -> bool:
        pattern = pattern.replace("WORD", f"({'|'.join(self.components[component].words)})")
        return bool(re.fullmatch(pattern, option, re.IGNORECASE)) and not _holds(option, self.not_a_switch)


def _holds(option: str, words: Iterable[str]) -> bool:
    return not set(option.lower().split("_")).isdisjoint(words)


@cache
def vocabulary() -> Vocabulary:
    return load_table("source/vocabulary.yaml", Vocabulary)
