"""Turn a problem's general advice into a module command that is known to work here, by trying it in a subshell."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from hpcinstall.components.catalog import catalog
from hpcinstall.components.model import Problem, Swap
from hpcinstall.components.module_names import cuda_in, is_in_range, is_of_kind, version_in
from hpcinstall.findings import Finding, FindingError
from hpcinstall.modules.model import is_named, package_of, split_path
from hpcinstall.modules.offers import available_modules
from hpcinstall.modules.subshell import try_command
from hpcinstall.planner.inputs import Options, Survey
from hpcinstall.versions import Version

# What the same command would find with these options, in this environment.
Recheck = Callable[[Options, Mapping[str, str]], tuple[Survey, Sequence[Finding]]]

# A try takes a second or more.
_MOST_TRIES_OF_A_KIND, _MOST_TRIES = 4, 16


def with_module_fixes(
    findings: Sequence[Finding], survey: Survey, options: Options, recheck: Recheck
) -> tuple[Finding, ...]:
    """The module tree is listed only if something is wrong that a module might mend."""
    mender = _Mender(findings, survey, options, recheck)
    return tuple(Finding(f.id, f.severity, f.message, mender.fix_for(f) or f.fix) for f in findings)


def candidates(swap: Swap, available: Sequence[str]) -> list[str]:
    """The modules worth trying, the likeliest first. Here names are all there is to go by; the try decides."""
    own = package_of(swap.replaces) if swap.replaces else None

    def likelihood(name: str) -> tuple[bool, bool, Version]:
        return cuda_in(name)[:1] == (swap.for_cuda,), package_of(name) == own, version_in(name)

    of_its_kind = (name for name in available if name != swap.replaces and is_of_kind(name, swap.kind))
    return sorted((name for name in of_its_kind if is_in_range(version_in(name), swap)), key=likelihood, reverse=True)


class _Mender:
    def __init__(self, findings: Sequence[Finding], survey: Survey, options: Options, recheck: Recheck) -> None:
        self._before = [finding for finding in findings if finding.severity != "note"]
        self._survey = survey
        self._options = options
        self._recheck = recheck
        self._outcomes: dict[tuple[str, ...], Sequence[Finding] | None] = {}

    def fix_for(self, problem: Finding) -> str | None:
        system = self._survey.modules.system
        if not (isinstance(problem, Problem) and problem in self._before and system and system.command):
            return None
        second_best = None
        for command in self._commands(problem):
            after = self._outcome(command)
            if after is None or _count(after, problem.id) >= _count(self._before, problem.id):
                continue
            new = [finding for finding in after if _count(after, finding.id) > _count(self._before, finding.id)]
            if not new:
                return self._typed(command)
            if all(finding.severity == "warning" for finding in new) and problem.severity == "error":
                second_best = second_best or self._typed(command)
        return second_best

    def _commands(self, problem: Problem) -> Iterator[tuple[str, ...]]:
        if problem.id == "dependency-not-found" and problem.swaps[1:]:
            return  # each is for another package, so no one module mends it
        loaded = self._survey.modules.names
        for swap in problem.swaps:
            names = (name for name in candidates(swap, self._available) if name not in loaded)
            for name in islice(names, _MOST_TRIES_OF_A_KIND):
                yield ("swap", swap.replaces, name) if swap.replaces else ("load", name)
            # The system's own compiler or CMake may do. A library that the user asked for is never just dropped.
            if swap.replaces and swap.kind not in catalog():
                yield "unload", swap.replaces

    @cached_property
    def _available(self) -> list[str]:
        assert self._survey.modules.system
        return available_modules(self._survey.modules.system, self._survey.env)

    def _outcome(self, command: tuple[str, ...]) -> Sequence[Finding] | None:
        """The errors and warnings after this command; None if it fails, or takes away something else."""
        if command not in self._outcomes and len(self._outcomes) < _MOST_TRIES:
            self._outcomes[command] = self._try(command)
        return self._outcomes.get(command)

    def _try(self, command: tuple[str, ...]) -> Sequence[Finding] | None:
        assert self._survey.modules.system
        env, _ = try_command(self._survey.modules.system, command, self._survey.env)
        if env is None or (command[0] != "unload" and command[-1] not in split_path(env.get("LOADEDMODULES"))):
            return None
        if command[0] == "load" and not set(self._survey.modules.names) <= set(split_path(env.get("LOADEDMODULES"))):
            return None
        try:
            survey, findings = self._recheck(replace(self._options, modules=()), env)
        except FindingError:
            return None
        # In a hierarchy, another compiler may have no build of a library that is loaded now.
        is_whole = _libraries_from_modules(survey) >= _libraries_from_modules(self._survey)
        return [finding for finding in findings if finding.severity != "note"] if is_whole else None

    def _typed(self, command: tuple[str, ...]) -> str:
        """A module that came with -m is not loaded in the user's shell."""
        verb, first, *rest = map(shlex.quote, command)
        option = next((name for name in self._options.modules if is_named(command[1], name)), None)
        if option and verb != "load":
            return f"give -m {rest[0]} in place of -m {option}" if rest else f"leave out -m {option}"
        if self._options.modules and verb == "load":  # it may be on offer only once those are loaded
            return f"add -m {first}"
        return " ".join(["module", verb, first, *rest])


def _libraries_from_modules(survey: Survey) -> set[str]:
    return {name for name, found in survey.stack.components.items() if found.module and name in catalog()}


def _count(findings: Sequence[Finding], finding_id: str) -> int:
    return sum(finding.id == finding_id for finding in findings)
