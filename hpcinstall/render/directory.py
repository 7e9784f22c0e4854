"""The files of a plan directory: writing them, and reading the plan back."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from hpcinstall.explain.table import all_rules
from hpcinstall.files import read_text, write_atomically
from hpcinstall.findings import refusal
from hpcinstall.folders import digest
from hpcinstall.log_rule import Rule
from hpcinstall.planner.plan import FORMAT, BuildEnvironment, Plan
from hpcinstall.planner.retry import better_numbers
from hpcinstall.render.record import draft_record
from hpcinstall.render.steps_archive import step_files
from hpcinstall.render.text import job_script, modulefile_text, toolchain_file

_QUICK_COPY = ".plan.json"  # `status` may read many plans, and YAML is slow
_RESERVE_BYTES = 64 * 1024  # the job frees them, to write its result on a full disk


@dataclass(frozen=True)
class PlanDirectory:
    path: Path

    @property
    def plan_file(self) -> Path:
        return self.path / "plan.yaml"

    @property
    def script(self) -> Path:
        return self.path / "job.sbatch"

    @property
    def log(self) -> Path:
        return self.path / "build.log"

    @property
    def result(self) -> Path:
        return self.path / "result.json"

    @property
    def progress(self) -> Path:
        """As result.json, while the job runs."""
        return self.path / "progress.json"

    @property
    def submission(self) -> Path:
        """Written by `submit`, so that a job which never starts is not forgotten."""
        return self.path / "submission.json"

    @property
    def ending(self) -> Path:
        """Slurm's last word on a job that wrote no result, kept for when Slurm has forgotten it."""
        return self.path / "ending.json"

    @property
    def environment(self) -> Path:
        return self.path / "environment.sh"

    @property
    def wheels(self) -> Path:
        """What a pip build needs, in the folders build and run."""
        return self.path / "wheels"

    @property
    def report(self) -> Path:
        return self.path / "report.md"

    def write(self, plan: Plan, wheels: Path | None = None) -> None:
        """Write all of it or, on an error, none. The folder `wheels` is moved in, unless it is this plan's own."""
        document = json.loads(json.dumps(plan, default=vars))
        text = yaml.safe_dump(document, sort_keys=False, width=1000)
        rules = [{**vars(rule), "examples": ()} for rule in rules_of(plan)]
        files: dict[str, str | bytes] = {
            **step_files(),
            "targets.json": json.dumps({"format": FORMAT, "targets": document["targets"]}),
            ".reserve": os.urandom(_RESERVE_BYTES),
            **({"check.sbatch": job_script(plan, is_check=True)} if plan.check_job else {}),
            "toolchain.cmake": toolchain_file(plan.environment, plan),
            "explain-rules.json": json.dumps({"format": FORMAT, "rules": rules}),
            "modulefile": modulefile_text(plan),
            "record.json": json.dumps(draft_record(plan), default=vars, indent=2),
            self.script.name: job_script(plan),
            _QUICK_COPY: json.dumps({"format": FORMAT, "of": digest(text.encode()), "plan": document}),
            self.plan_file.name: text,
        }
        write_links(plan.environment)
        was_there = self.path.exists()
        draft = self.path / f".draft.{os.getpid()}"
        try:
            draft.mkdir(parents=True)
            for name, content in files.items():
                write_atomically(draft / name, content, 0o777 if name == self.script.name else 0o666)
            if wheels and wheels != self.wheels:
                shutil.move(wheels, draft / self.wheels.name)
            with self.last_run_set_aside():
                if wheels != self.wheels:
                    shutil.rmtree(self.wheels, ignore_errors=True)
                for stale in (self.environment, self.path / "check.sbatch"):
                    stale.unlink(missing_ok=True)
                for name in os.listdir(draft):
                    (draft / name).replace(self.path / name)
        except BaseException:
            shutil.rmtree(draft if was_there else self.path, ignore_errors=True)
            raise
        draft.rmdir()

    def read(self) -> Plan:
        if not self.plan_file.is_file():
            message = f"{self.path} is no plan directory: it has no plan.yaml"
            raise refusal("bad-plan", message, "give a plan that `hpcinstall status` lists")
        import cattrs

        try:
            document = self._document()
            if document["format"] > FORMAT:
                message = f"{self.plan_file} has format {document['format']}, and this hpcinstall reads {FORMAT}"
                raise refusal("bad-plan", message, "upgrade hpcinstall, or plan again")
            return cattrs.structure(document, Plan)
        except (yaml.YAMLError, cattrs.BaseValidationError, TypeError, KeyError):
            raise refusal("bad-plan", f"{self.plan_file} is damaged", "plan again, into a new directory") from None

    def _document(self) -> Any:
        content = self.plan_file.read_bytes()
        with suppress(ValueError, KeyError, TypeError):
            if (copy := json.loads(read_text(self.path / _QUICK_COPY)))["of"] == digest(content):
                return copy["plan"]
        return yaml.safe_load(content)

    def stop_stray_runs(self) -> None:
        """A run that lives on where Slurm has lost its node sees this, and ends without a word."""
        (self.path / ".latest-run").write_text("none\n")

    @contextmanager
    def last_run_set_aside(self) -> Iterator[None]:
        """Keep the last run's files under the ending .1, .2 and so on. If the block fails, they come back."""
        files = [f for f in (self.log, self.result, self.progress, self.submission, self.ending) if f.exists()]
        if files:
            self.stop_stray_runs()
        number = 1
        while any(self.path.glob(f"*.{number}")):
            number += 1
        moved = {file: file.rename(f"{file}.{number}") for file in files}
        try:
            yield
        except BaseException:
            for file, kept in moved.items():
                kept.replace(file)
            raise


def rules_of(plan: Plan) -> list[Rule]:
    """Those for explaining a log, with the commands that fit this plan as their fixes."""
    fixes = better_numbers(plan)
    return [replace(rule, fix=fixes.get(rule.id, rule.fix)) for rule in all_rules(plan.explain_rules)]


def write_links(environment: BuildEnvironment) -> None:
    """The folder is named for its contents and lasts, since an installed CMake package may point into it."""
    for name, target in environment.links.items():
        link = Path(f"{environment.links_prefix}/{name}")
        link.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            link.symlink_to(target)
