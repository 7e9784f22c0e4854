"""A Plan as text: the job script, the toolchain file and shell exports."""

from __future__ import annotations

import json
import marshal
import re
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import asdict
from functools import cache
from typing import Any

import jinja2

from hpcinstall import quoting
from hpcinstall.components.providers import SEARCH_PATHS
from hpcinstall.derived import kept
from hpcinstall.folders import TEMPLATES
from hpcinstall.planner.plan import BuildEnvironment, Plan
from hpcinstall.planner.retry import better_numbers
from hpcinstall.site.blocks import render_block
from hpcinstall.site.model import Site
from hpcinstall.slurm.model import JobRequest


def job_script(plan: Plan, is_check: bool = False) -> str:
    job = plan.check_job if is_check else plan.job
    return (
        templates()
        .get_template("job.sbatch.j2")
        .render(
            plan=plan,
            job=job,
            is_check=is_check,
            driver=plan.driver,
            search_paths=SEARCH_PATHS,
            scratch_variables=quoting.variables_in(plan.scratch or ""),
            blocks=_site_blocks(plan, job),
            better_numbers=better_numbers(plan, is_check),
        )
    )


def probe_script(
    job: JobRequest, folder: str, pythons: Sequence[str], sightings_dir: str, index: str, site: Site
) -> str:
    values = {
        "name": "probe",
        "partition": job.partition or "",
        "account": job.account or "",
        "is_gpu_build": job.asks_for_gpu,
    }
    return (
        templates()
        .get_template("probe.sbatch.j2")
        .render(
            job=job,
            folder=folder,
            pythons=pythons,
            sightings_dir=sightings_dir,
            index=index,
            variables=site.network.variables,
            directives=render_block(site.blocks.directives or "", values, quoting.for_sbatch),
        )
    )


def _site_blocks(plan: Plan, job: JobRequest | None) -> dict[str, str]:
    values = {"name": plan.name, "prefix": plan.prefix, "plan_dir": plan.plan_dir, "is_gpu_build": plan.is_gpu_build}
    values.update(partition=(job and job.partition) or "", account=(job and job.account) or "")
    return {
        place: render_block(text, values, quoting.for_sbatch if place == "directives" else quoting.for_bash)
        for place, text in plan.site.blocks.items()
    }


def toolchain_file(
    environment: BuildEnvironment, plan: Plan | None = None, forced: Mapping[str, str] | None = None
) -> str:
    """With no plan it is for a build by hand, which nothing audits or mends; `forced` then stands in for -D."""
    template = templates().get_template("toolchain.cmake.j2")
    return template.render(environment=environment, plan=plan, forced=forced or {})


def modulefile_text(plan: Plan) -> str:
    dialect = "lua" if plan.modulefile.path.endswith(".lua") else "tcl"
    return templates().get_template(f"modulefile.{dialect}.j2").render(plan=plan, module=plan.modulefile)


def shell_exports(variables: Mapping[str, str], modules_to_load: Sequence[str]) -> str:
    loads = [f"module load {quoting.for_bash(name)}\n" for name in modules_to_load]
    return "".join([*loads, *(f"export {name}={quoting.for_bash(value)}\n" for name, value in variables.items())])


class _CompiledOnce(jinja2.BaseLoader):
    def load(
        self, environment: jinja2.Environment, name: str, globals: MutableMapping[str, Any] | None = None
    ) -> jinja2.Template:
        file = TEMPLATES / name

        def compiled() -> bytes:
            return marshal.dumps(environment.compile(file.read_text(encoding="utf-8"), name, str(file)))

        code = marshal.loads(kept(name, [file, __file__, jinja2.__file__], compiled))
        return environment.template_class.from_code(environment, code, globals or {})


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=_CompiledOnce(),
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # Jinja's own {# would clash with bash's ${#array[@]}.
        comment_start_string="{##",
        comment_end_string="##}",
    )
    environment.filters.update(
        bash=quoting.for_bash,
        bash_with_variables=quoting.for_bash_with_variables,
        cmake=quoting.for_cmake,
        lua=quoting.for_lua,
        tcl=quoting.for_tcl,
        sbatch=quoting.for_sbatch,
        sbatch_file=quoting.for_sbatch_file,
        yaml=lambda text: text if re.fullmatch(r"(?!null$)[A-Za-z/][\w./@-]*", text, re.I) else json.dumps(text),
        dialect=lambda dialect: json.dumps(asdict(dialect)),
        json_in_bash=quoting.for_json_in_bash,
    )
    return environment
