"""A Meson project's options and dependencies, by a scan."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hpcinstall.source.listing import Listing
from hpcinstall.source.model import Demand, Guard, Setting, Source, Switch, Use
from hpcinstall.source.readings import Reading, Script, plain_name
from hpcinstall.source.vocabulary import vocabulary

_CALL = r"\b{}\s*\(\s*'([^']*)'((?:[^()]|\([^()]*\))*)"
_SPELLINGS = {"boolean": ("true", "false"), "feature": ("enabled", "disabled")}


def with_meson_project(source: Source, top: str, listing: Listing) -> tuple[Source, list[Script], list[Reading]]:
    files = [file for file in listing.own(r"meson\.build", top) if "/subprojects/" not in file[len(top) :]]
    scripts = [Script.of(file, listing) for file in files]
    declared = [Script.of(f"{top}/{name}", listing) for name in ("meson.options", "meson_options.txt")]
    words = vocabulary()
    switches, unclear, readings = [], [], []
    settings: list[Setting] = []
    for match, place, _ in (found for script in declared for found in script.find(_CALL.format("option"))):
        name, keywords = match[1], dict(re.findall(r"(\w+)\s*:\s*'([^']*)'", match[2]))
        spelling, plain = _SPELLINGS.get(keywords.get("type", "")), name.replace("-", "_")
        readings.append(Reading(name, "meson", place, keywords.get("value")))
        for component in words.components:
            if spelling and (words.is_switch(plain, component) or words.fits("(link_)?WORD", plain, component)):
                switches.append(Switch(component, name, place, "meson", *spelling))
            elif spelling and words.may_be_switch(plain, component):
                unclear.append(Switch(component, name, place, "meson", *spelling))
            elif keywords.get("type") == "combo" and words.components[component].language:
                choices = (word for word in re.findall(r"'(\w+)'", match[2]) if words.names("WORD", word, component))
                switches += [Switch(component, name, place, "meson", choice, None) for choice in choices][:1]
            elif keywords.get("type") == "string":
                values = (value for pattern, value in words.locations.items() if words.names(pattern, plain, component))
                settings += (Setting(component, name, value, place, "meson") for value in values)
    project = next(scripts[0].find(_CALL.format("project")), None) if scripts else None
    if project and source.build_system == "meson":
        version = re.search(r"(?<!\w)version\s*:\s*'([^']*)'", project[0][2])
        name = plain_name(project[0][1]) or source.name
        source = replace(source, name=name, version=plain_name(version[1] if version else None))
        source = source.plus(demands=[Demand("program", program, project[1]) for program in ("meson", "ninja")])
    uses = list(_uses(scripts))
    languages = [Demand("language", "CUDA", use.location, use.guards) for use in uses if use.component == "cuda"]
    source = source.plus(switches=switches, unclear_switches=unclear, settings=settings, uses=uses, demands=languages)
    return source, scripts, readings


def _uses(scripts: Sequence[Script]) -> Iterator[Use]:
    for script in scripts:
        for match, place, _ in script.find(_CALL.format("(dependency|find_library|project|add_languages)")):
            function, first, rest = match[1], match[2].lower(), match[3].lower()
            names = (
                {first}
                if function in ("dependency", "find_library")
                else set(re.findall(r"'(\w+)'", f"'{first}'{rest}"))
            )
            # Blocks are not followed, but what stands in one is indented.
            line = script.text[script.text.rfind("\n", 0, match.start()) + 1 : match.start()]
            is_sure = script is scripts[0] and not line[:1].isspace() and "required" not in rest
            for component, signs in vocabulary().components.items():
                known = {name.lower() for name in (*signs.packages, *signs.vendor_packages, *signs.files)}
                if not names.isdisjoint(known - {first} if function == "project" else known):
                    yield Use(component, place, is_sure, () if is_sure else (Guard(None),), is_firm=is_sure)
