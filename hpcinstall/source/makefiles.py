"""Plain Makefiles. They are scanned, since even `make -n` runs their $(shell)."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hpcinstall.source.listing import Listing
from hpcinstall.source.model import Demand, Guard, MakeInstall, Source, Switch, Use, cmake_truth
from hpcinstall.source.readings import Reading, Script
from hpcinstall.source.vocabulary import vocabulary

MAKEFILE_NAMES = ("GNUmakefile", "makefile", "Makefile")
_ASSIGNMENT = re.compile(r"\s*(?:export\s+|override\s+)?(\w+)\s*([?:+]?)=\s*([^#]*)")
_RULE = re.compile(r"([^\s:=#][^:=#]*)::?(?!=)([^=;#]*)")
_CONDITION = re.compile(r"\s*(else\b)?\s*(?:if(n?)(eq|def)\b(.*))?")
_REFERENCE = re.compile(r"\$[({](\w+)[)}]")
_LINK_VARIABLE = re.compile(r"LD(FLAGS|LIBS)|LIBS|LIBRARIES|LFLAGS|NVLDFLAGS")
_PREFIX_VARIABLE = re.compile(r"PREFIX|prefix|INSTALL_?(DIR|PREFIX|PATH|ROOT)|install_?dir")
_MOST_MAKEFILES = 200


@dataclass(frozen=True)
class _Line:
    text: str
    location: str
    guards: tuple[Guard, ...]
    targets: tuple[str, ...]  # of the rule that it is a recipe of


def with_makefiles(source: Source, top: str, listing: Listing) -> tuple[Source, list[Script], list[Reading]]:
    scripts = _makefiles(top, listing)
    lines = [line for script in scripts for line in _lines(script)]
    readings = list(_readings(lines))
    assigned = [match[1] for line in lines if (match := _ASSIGNMENT.match(line.text))]
    defaults = {reading.variable: False for reading in readings if reading.is_tested}
    defaults.update({r.variable: cmake_truth(r.default) for r in readings if r.default and r.variable in defaults})
    # One that is computed, or set in several places, may be anything.
    unsure = {r.variable for r in readings if "$" in (r.default or "")} | {n for n in defaults if assigned.count(n) > 1}
    text = "\n".join(script.text for script in scripts)
    prefixes = tuple(dict.fromkeys(r.variable for r in readings if _PREFIX_VARIABLE.fullmatch(r.variable)))
    has_install = scripts and re.search(r"^([^\s:=]+ )*install( [^:=]*)?::?(?!=)", text, re.MULTILINE)
    uses = list(_uses(lines))
    source = source.plus(
        uses=uses,
        demands=[
            *(Demand("language", "CUDA", use.location, use.guards, False) for use in uses if use.component == "cuda"),
            *_absent_includes(lines, top, listing),
        ],
        unclear_switches=_targets_for(uses, lines),
        option_defaults={name: value for name, value in defaults.items() if name not in unsure},
        make_install=MakeInstall("DESTDIR" in text, prefixes) if has_install and prefixes else None,
    )
    return source, scripts, readings


def _makefiles(top: str, listing: Listing) -> list[Script]:
    paths = listing.own("|".join(MAKEFILE_NAMES), top)[:_MOST_MAKEFILES]
    scripts = []
    for path in paths:
        scripts.append(Script.of(path, listing))
        for match, _, _ in scripts[-1].find(r"^\s*-?include\s+(.+)"):
            for word in match[1].split():
                named = re.sub(r"^.*[)}]/", "", word)  # as in $(TOP)/make.inc
                near = (os.path.normpath(f"{folder}/{named}") for folder in (os.path.dirname(path), top))
                found = next((file for file in near if os.path.isfile(file) and file.startswith(listing.root)), None)
                if found and found not in paths and len(paths) < 2 * _MOST_MAKEFILES:
                    paths.append(found)
    return scripts


def _lines(script: Script) -> Iterator[_Line]:
    blocks: list[Guard] = []
    targets: tuple[str, ...] = ()
    for match, location, _ in script.find(r"^(?:.*\\\n)*.+"):
        text = re.sub(r"\\\n\s*", " ", match[0])
        condition = _CONDITION.match(text)
        assert condition  # all its parts are optional
        if condition[1] and blocks:
            blocks[-1] = Guard(None) if condition[3] else Guard(blocks[-1].variable, not blocks[-1].wanted)
        elif condition[3]:
            blocks.append(_guard(condition[3], condition[4], is_negated=bool(condition[2])))
        elif text.strip() == "endif" and blocks:
            blocks.pop()
        elif rule := _RULE.match(text):
            targets = tuple(rule[1].split())
        yield _Line(text, location, tuple(blocks), targets if text.startswith("\t") else ())


def _guard(kind: str, text: str, is_negated: bool) -> Guard:
    if kind == "def":
        return Guard(text.strip(), not is_negated)
    compared = re.fullmatch(r"""\(\s*\$[({](\w+)[)}]\s*,\s*(\w*)\s*\)""", text.strip())
    if compared and re.fullmatch("1|0|on|off|yes|no|true|false|", compared[2], re.IGNORECASE):
        return Guard(compared[1], cmake_truth(compared[2]) != is_negated)
    return Guard(None)


def _readings(lines: Sequence[_Line]) -> Iterator[Reading]:
    used = {name for line in lines for name in _REFERENCE.findall(line.text)}
    for line in lines:
        if test := re.match(r"\s*(?:else\s+)?ifn?(?:def\s+(\w+)|eq\b(.*))", line.text):
            for name in [test[1]] if test[1] else _REFERENCE.findall(test[2]):
                used.add(name)
                yield Reading(name, "make", line.location, line=test[2] or "")
    for line in lines:
        if not line.targets and (given := _ASSIGNMENT.match(line.text)) and given[1] in used:
            # One that is added to holds more than we could put in its place.
            yield Reading(given[1], "make", line.location, "$" * (given[2] == "+") + given[3].strip(), is_tested=False)
    for line in lines:
        for match in _REFERENCE.finditer(line.text):
            below = re.match(r"/\S+", line.text[match.end() :])
            yield Reading(match[1], "make", line.location, line=below[0] if below else "", is_tested=False)


def _uses(lines: Sequence[_Line]) -> Iterator[Use]:
    built = _built_by_default(lines)
    for component, signs in vocabulary().components.items():
        links = re.compile(rf"(?<!\S)-l({'|'.join(signs.files)})(_static)?\b")
        programs = "|".join(map(re.escape, signs.programs)) or "(?!)"
        runs = re.compile(rf"(?<![\w-])({programs})(?![\w-])", re.IGNORECASE)
        for line in lines:
            if (is_linked := links.search(line.text)) or runs.search(line.text):
                given = _ASSIGNMENT.match(line.text)
                is_sure = not built.isdisjoint(line.targets) or (
                    is_linked and given and _LINK_VARIABLE.fullmatch(given[1])
                )
                is_at_top = line.location.rpartition(":")[0] == lines[0].location.rpartition(":")[0]
                required = bool(is_sure and is_at_top)
                yield Use(component, line.location, required, line.guards, is_firm=required)


def _targets_for(uses: Sequence[Use], lines: Sequence[_Line]) -> Iterator[Switch]:
    """Such as `gpu:` beside `all: cpu`."""
    built, targets_at = _built_by_default(lines), {line.location: line.targets for line in lines}
    rules = ((rule[1].split(), rule[2].split(), line.location) for line in lines if (rule := _RULE.match(line.text)))
    for targets, prerequisites, location in rules:
        for use in uses if len(targets) == 1 and targets[0] not in built else ():
            is_its_rule = not {*targets, *prerequisites}.isdisjoint(targets_at[use.location])
            if is_its_rule and vocabulary().may_be_switch(targets[0], use.component):
                yield Switch(use.component, targets[0], location, "make", on=None)


def _absent_includes(lines: Sequence[_Line], top: str, listing: Listing) -> Iterator[Demand]:
    """Those that the user is meant to write from an example."""
    for line in lines:
        if (named := re.fullmatch(r"include\s+([\w.-]+)\s*", line.text)) and named[1] not in listing.by_name:
            for example in listing.own(rf"{re.escape(named[1])}[._-](example|sample|template|default|dist)", top)[:1]:
                yield Demand("build_file", listing.relative(example), line.location, line.guards)


def _built_by_default(lines: Sequence[_Line]) -> set[str]:
    """The first target, and those that it needs by name."""
    rules = [(rule[1].split(), rule[2].split()) for line in lines if (rule := _RULE.match(line.text))]
    needs: dict[str, list[str]] = {}
    for targets, prerequisites in rules:
        for target in targets:
            needs.setdefault(target, []).extend(prerequisites)
    pending = [target for target in needs if not target.startswith((".", "%"))][:1]
    built = set()
    while pending:
        if (target := pending.pop()) not in built:
            built.add(target)
            pending += needs.get(target, ())
    return built
