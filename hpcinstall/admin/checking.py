"""`site check`: hold a config against the live cluster, and name the line of each thing that does not fit."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from hpcinstall.components.catalog import catalog
from hpcinstall.explain.causes import find_causes
from hpcinstall.explain.table import all_rules
from hpcinstall.findings import Finding, FindingError, Severity
from hpcinstall.modules.offers import list_offers
from hpcinstall.modules.state import read_module_state
from hpcinstall.modules.subshell import load_modules
from hpcinstall.planner.inputs import Options
from hpcinstall.process import run, which
from hpcinstall.site.blocks import NAMES, render_block
from hpcinstall.site.load import Here, filled_in, own_settings, read_config, site_tree
from hpcinstall.site.model import Site, fits
from hpcinstall.site.shapes import leaves, structured
from hpcinstall.site.yaml_tree import Node
from hpcinstall.workflow.site_shell import with_base_modules
from hpcinstall.workflow.survey import take_survey


@dataclass(frozen=True)
class Subject:
    """One file, over the defaults and what it extends. No other layer counts."""

    file: Path

    @cached_property
    def _tree(self) -> Node:
        return site_tree(str(self.file), None)

    @cached_property
    def site(self) -> Site:
        return structured(self._tree, Site)

    def misfit(
        self, key: str, what: str, fix: str, severity: Severity = "error", finding_id: str = "config-mismatch"
    ) -> Finding:
        """At the line of that key, or of the first one below it."""
        places = (*leaves(self._tree), *leaves(read_config(self.file)))
        node = next((node for path, node in places if f"{path}.".startswith((f"{key}.", f"{key}["))), None)
        where = f"{node.file}, line {node.line}" if node else self.file
        return Finding(finding_id, severity, f"{where}: {key}: {what}", fix)


def check_text(subject: Subject, env: Mapping[str, str]) -> Iterator[Finding]:
    """What needs no cluster."""
    site = subject.site
    scripts = {
        f"blocks.{place}": render_block(text, dict.fromkeys(NAMES, "x"))
        for place, text in vars(site.blocks).items()
        if text
    }
    for key, script in {**scripts, "prologue": "\n".join(site.prologue)}.items():
        if key == "blocks.directives":
            if other := next((line for line in script.splitlines() if line.strip() and not line.startswith("#")), None):
                yield subject.misfit(
                    key,
                    f"Slurm would read no further than {other!r}",
                    "begin each line with #SBATCH",
                    finding_id="bad-config",
                )
        elif script and not (outcome := run(["bash", "-n", "-c", script], env)).ok:
            yield subject.misfit(key, f"this is not bash\n{outcome.stderr.strip()}", "mend it", finding_id="bad-config")
    for place, rule in enumerate(site.rules):
        for example in rule.examples:
            causes = find_causes(io.BytesIO(f"{example}\n".encode()), all_rules(site.rules))
            if not any(cause.rule and cause.finding.id == rule.id for cause in causes):
                what = f"no phrase of {rule.id} fits {example!r}"
                yield subject.misfit(
                    f"explain_rules[{place}].examples", what, "see docs/explain.md for phrases", finding_id="bad-config"
                )


def check_login_node(subject: Subject, shell: Mapping[str, str]) -> Iterator[Finding]:
    site = subject.site
    if key := Here(shell).misfit(own_settings(subject.file).match):
        what = "it does not fit this machine, so the config applies here only with --site"
        yield subject.misfit(f"match.{key}", what, "`hpcinstall site init` prints a match that does", "warning")
    if site.python and not which(site.python, shell):
        yield subject.misfit(
            "python", f"{site.python} is not on this node", "make sure that the others have it", "warning"
        )
    if site.modules.init and not os.path.isfile(filled_in(site.modules.init, shell) or ""):
        yield subject.misfit("modules.init", f"{site.modules.init} is not there", "give the module system's init/bash")
        return
    env, troubles = with_base_modules(site, site.modules.base, shell)
    yield from (_quoted(subject, "modules.base" if site.modules.base else "modules.init", each) for each in troubles)
    for key, place in (("prefix", site.prefix), ("module_dir", site.module_dir)):
        if place and not filled_in(place, env):
            yield subject.misfit(key, f"a variable of {place} is not set", "use one that every user has")
    for key, settings in subject.site.job_settings.items():
        troubles = with_base_modules(site, settings.modules, env)[1] if settings.modules else []
        yield from (_quoted(subject, f"{key}.modules", each) for each in troubles)
    yield from _combinations(subject, env)
    yield from _components(subject, env)


def _quoted(subject: Subject, key: str, cause: Finding) -> Finding:
    return subject.misfit(key, cause.message, "see `module avail`, and mend the name")


def _combinations(subject: Subject, env: Mapping[str, str]) -> Iterator[Finding]:
    rules, system = subject.site.modules, read_module_state(env).system
    lists = {"preferred": rules.preferred, "forbidden": rules.forbidden, "known_bad": rules.known_bad}
    if not (system and system.command and any(lists.values())):
        return
    offers = list_offers(system, env)
    for key, (name, combination) in (
        (f"modules.{n}[{i}].modules", (n, c)) for n in lists for i, c in enumerate(lists[n])
    ):
        absent = [p for p in combination.modules if not any(fits(offer.name, p) for offer in offers)]
        if name == "preferred" and not (absent or _has_pattern(combination.modules)):
            try:
                load_modules(combination.modules, env)
            except FindingError as error:
                yield _quoted(subject, key, error.findings[0])
        elif absent:
            is_hierarchy = any(offer.opens_a_folder for offer in offers)
            what = f"no module on offer is {absent[0]}" + ", unless the hierarchy hides it" * is_hierarchy
            yield subject.misfit(key, what, "see `module avail`", "note" if is_hierarchy else "warning")


def _has_pattern(names: Sequence[str]) -> bool:
    return any(set(name) & set("*?[") for name in names)


def _components(subject: Subject, env: Mapping[str, str]) -> Iterator[Finding]:
    for index, place in enumerate(subject.site.components):
        key = f"components[{index}]"
        modules = (place.module,) if place.module and not _has_pattern([place.module]) else ()
        alone = replace(subject.site, components=(place if modules else replace(place, module=None),))
        try:
            survey = take_survey(Options(modules=modules), env, None, alone)
        except FindingError as error:
            yield replace(_quoted(subject, f"{key}.module", error.findings[0]), severity="warning")
            continue
        root = filled_in(place.root, survey.env)
        if not root and modules:  # with no module named, any that sets it is meant
            yield subject.misfit(f"{key}.root", f"{modules[0]} sets no variable of {place.root}", "mend it", "warning")
        elif root and not any(found.origin == "site" for found in survey.stack.searches[place.name].candidates):
            yield subject.misfit(
                f"{key}.root",
                f"{root} holds no {catalog()[place.name].title}",
                "give the folder that has its include and lib",
            )
