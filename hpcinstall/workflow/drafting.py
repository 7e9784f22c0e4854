"""Gather the planner's facts, with the modules that the site adds and those that are chosen. Nothing is written."""

from __future__ import annotations

import os
import secrets
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Optional

from hpcinstall.choose.needs import lacks_something
from hpcinstall.fetch.snapshots import Tree
from hpcinstall.findings import Finding
from hpcinstall.hardware.gpu import Gpu, NoGpuError, detect_gpus
from hpcinstall.hardware.sightings import recall
from hpcinstall.job.manifest import fingerprint
from hpcinstall.planner.assemble import Facts, make_plan
from hpcinstall.planner.inputs import Options, Survey
from hpcinstall.planner.plan import Plan
from hpcinstall.process import which
from hpcinstall.site.model import Site
from hpcinstall.source.model import Source
from hpcinstall.workflow.probing import Cluster
from hpcinstall.workflow.site_shell import with_base_modules
from hpcinstall.workflow.survey import take_survey, tools_for


@dataclass(frozen=True)
class Draft:
    facts: Facts
    plan: Plan
    findings: Sequence[Finding] = ()  # besides the plan's own


@dataclass
class Drafter:
    tree: Tree
    source: Source
    site: Site
    options: Options
    shell: Mapping[str, str]
    cluster: Optional[Cluster]
    _plan_id: str = field(default_factory=lambda: secrets.token_hex(4))
    _surveys: dict[object, Survey] = field(default_factory=dict)

    def draft(self) -> Draft:
        """It can be asked for again, once a probe has told more."""
        options, base = self.options, self.site.modules.base
        facts = self._facts(options, self.shell, base, options.chosen_before)
        plan = make_plan(facts, options)
        # Which modules the job's nodes want is known only once it is known whether it is a GPU build.
        job = plan.check_job or plan.job
        troubles: list[Finding] = []
        if job and (more := self.site.job_for(plan.is_gpu_build, job.partition, job.constraint).modules):
            base = (*base, *more)
            env, troubles = with_base_modules(self.site, more, self.shell)
            facts = self._facts(options, env, base, options.chosen_before)
            plan = make_plan(facts, options)
        if options.no_choosing or not self.site.modules.choose or not lacks_something(plan):
            return Draft(facts, plan, troubles)
        from hpcinstall.choose.search import choose_modules

        def facts_with(env: Mapping[str, str], names: Sequence[str]) -> Facts:
            return self._facts(replace(options, modules=()), env, base, (*options.chosen_before, *names))

        choice = choose_modules(facts, plan, lambda env, names: make_plan(facts_with(env, names), options))
        if choice.chosen:
            facts = replace(facts_with(choice.env, [each.module for each in choice.chosen]), chosen=choice.chosen)
            plan = make_plan(facts, options)
        return Draft(facts, plan, [*filter(None, [choice.clash]), *troubles])

    def with_fixes(self, findings: Sequence[Finding], facts: Facts) -> Sequence[Finding]:
        """A command for the user's shell would not mend what comes of modules that are not loaded there."""

        def recheck(options: Options, env: Mapping[str, str]) -> tuple[Survey, Sequence[Finding]]:
            again = self._facts(options, env, facts.base_modules, options.chosen_before)
            return again.survey, make_plan(again, options).findings

        if facts.chosen or not findings:
            return [Finding(each.id, each.severity, each.message, each.fix) for each in findings]
        from hpcinstall.workflow.mending import with_module_fixes

        return with_module_fixes(findings, facts.survey, self.options, recheck)

    def _facts(self, options: Options, env: Mapping[str, str], base: Sequence[str], chosen: Sequence[str]) -> Facts:
        key = (options.modules, frozenset(env.items()))
        if key not in self._surveys:
            self._surveys[key] = take_survey(options, env, self.source, self.site, [*base, *chosen])
        survey, cluster = self._surveys[key], self.cluster
        return Facts(
            survey=survey,
            source=self.source,
            tree=self.tree,
            tools=tools_for(self.source, survey.env),
            site=self.site,
            partitions=cluster.partitions if cluster else None,
            python=sys.executable,
            plan_id=self._plan_id,
            umask=_umask(),
            cpus=len(os.sched_getaffinity(0)),
            module_checksums={m.name: fingerprint(Path(m.file).resolve()) for m in survey.modules.modules if m.file},
            local_gpus=_local_gpus(survey) if not cluster and self.source.uses else (),
            cluster=cluster.name if cluster else "",
            sbatch=which("sbatch", self.shell),
            sightings=recall(Path(cluster.sightings_dir)) if cluster else (),
            base_modules=base,
        )


def _local_gpus(survey: Survey) -> Sequence[Gpu]:
    with suppress(NoGpuError):  # the job says so, if it matters
        return detect_gpus(survey.env) if "cuda" in survey.stack.components else ()
    return ()


def _umask() -> int:
    mask = os.umask(0o077)  # it can be read only by setting it
    os.umask(mask)
    return mask
