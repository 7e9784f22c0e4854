"""What a config does to a plan, through the command."""

import pytest

from tests.support.modulefiles import add_module
from tests.support.samples import project, write_files
from tests.support.shells import cached
from tests.support.sites import NCCL

pytestmark = pytest.mark.tools
PLAN = "hpcinstall plan p --local --site site.yaml --out plan"


def test_a_library_that_its_module_hides_and_a_local_variable(module_shell):
    hidden = write_files(module_shell.folder / "hidden", NCCL)
    add_module(module_shell, "comms/1", {"README": ""})
    project(module_shell.folder / "p", "project(p CXX)", 'option(GO_WIDE "" OFF)', 'set(WIRE_PLACE "" CACHE PATH "")')
    config = f"""format: 1
modules: {{base: comms, choose: no}}
components: [{{name: nccl, root: {hidden}, module: comms}}]
vocabulary:
  switches: {{GO_WIDE: {{component: nccl}}}}
  settings: {{WIRE_PLACE: {{component: nccl, value: "{{root}}/lib"}}}}
"""
    write_files(module_shell.folder, {"site.yaml": config})
    planned = module_shell.json(f"{PLAN} -m cuda --with nccl")
    assert (planned["components"]["nccl"]["origin"], planned["modules"]) == ("site", ["comms/1", "cuda/12.4"])
    assert (planned["defines"]["GO_WIDE"], planned["defines"]["WIRE_PLACE"]) == ("ON", f"{hidden}/lib")


def test_the_module_system_is_started_for_a_shell_that_has_none(plain_shell):
    add_module(plain_shell, "tool/1", {"README": ""})
    project(plain_shell.folder / "p", "project(p NONE)")
    init = f"source {cached('tools/lmod/lmod/lmod/init/bash')}\nmodule use {plain_shell.folder}/modules"
    write_files(plain_shell.folder, {"init.sh": init, "site.yaml": "format: 1\nmodules: {init: ~/init.sh}"})
    assert plain_shell.json(f"{PLAN} -m tool")["modules"] == ["tool/1"]


def test_a_projects_file_runs_nothing_while_planning_and_reaches_the_job(plain_shell):
    shared = (
        "format: 1\ncommand: touch ~/ran; mkdir -p $PREFIX; echo $GREETING >$PREFIX/out\nenvironment: {GREETING: hi}"
    )
    write_files(plain_shell.folder, {"p/hpcinstall.yaml": shared, "site.yaml": "format: 1"})
    plain_shell.run(f"{PLAN} --prefix sw; test ! -e ran && bash plan/job.sbatch")
    assert (plain_shell.folder / "sw/out").read_text() == "hi\n"
    shown = plain_shell.json("hpcinstall site show p")["values"][-1]
    assert (shown["key"], shown["value"], shown["line"]) == ("project.environment.GREETING", "hi", 3)
