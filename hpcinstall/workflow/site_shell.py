"""What a site config does to the shell before anything is read from it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from hpcinstall.components.providers import Provider
from hpcinstall.findings import Finding, FindingError
from hpcinstall.hardware.dialects import Dialect
from hpcinstall.modules.model import LoadedModule, package_of, split_path
from hpcinstall.modules.state import read_module_state
from hpcinstall.modules.subshell import after_sourcing, load_modules
from hpcinstall.site.load import filled_in
from hpcinstall.site.model import Site, fits
from hpcinstall.source.vocabulary import DialectRule, MoreWords, SettingRule, SwitchRule


def with_base_modules(
    site: Site, base: Sequence[str], shell: Mapping[str, str]
) -> tuple[Mapping[str, str], list[Finding]]:
    """Also with the module system started, where it was not. A config that an upgrade has outdated only warns."""
    troubles: list[Finding] = []
    system = read_module_state(shell).system
    try:
        if site.modules.init and not (system and system.command):
            shell = after_sourcing(filled_in(site.modules.init, shell) or site.modules.init, shell)
        for name in base:
            if package_of(name) not in map(package_of, split_path(shell.get("LOADEDMODULES"))):
                shell = load_modules([name], shell)
    except FindingError as error:
        fix = "the site config asks for it; `hpcinstall site show` says which file does"
        troubles += (replace(finding, severity="warning", fix=fix) for finding in error.findings)
    return shell, troubles


def site_providers(
    site: Site, modules: Sequence[LoadedModule], env: Mapping[str, str]
) -> Iterator[tuple[str, Provider]]:
    """Each with the name of its component."""
    for place in site.components:
        module = next((module for module in modules if place.module and fits(module.name, place.module)), None)
        if (root := filled_in(place.root, env)) and (module or not place.module):
            yield place.name, Provider("site", (os.path.normpath(root),), module.name if module else None)


def more_words(site: Site) -> MoreWords:
    words = site.vocabulary
    return MoreWords(
        {name: SwitchRule((word.component,), word.value) for name, word in words.switches.items()},
        {re.escape(name): SettingRule(w.value, w.component, True) for name, w in words.settings.items()},
        {name: DialectRule((Dialect("", w.each, w.joiner, w.toolkit),)) for name, w in words.architectures.items()},
    )
