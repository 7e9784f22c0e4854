import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from hpcinstall.cli import main
from tests.support.samples import CHECKOUT, ids, write_files


@pytest.fixture
def hpcinstall(tmp_path):
    """Runs the command where the only tools are ones that answer --version."""
    tool = "#!/bin/sh\necho version 3.25.1\n"
    write_files(tmp_path, {"p/CMakeLists.txt": "project(p NONE)", "bin/cmake": tool, "bin/make": tool, "file": ""})
    env = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path), "PYTHONPATH": str(CHECKOUT)}
    command = [sys.executable, "-m", "hpcinstall"]
    return lambda *more: subprocess.run([*command, *more], env=env, cwd=tmp_path, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-D NOVALUE", "NAME=VALUE"),
        ("-e A-B=1", "NAME=VALUE"),
        ("--with cuda,ncl", "'ncl' is not one of"),
        ("--with blas --without lapack", "both"),
        ("--gpu-arch a100", "80,90"),
        ("-t 2h", "HH:MM:SS"),
        ("--mem 1.5G", "16G"),
        ("-c 0", "range"),
        ("--prefix /a -D CMAKE_INSTALL_PREFIX=/b", "differ"),
    ],
)
def test_wrong_usage_is_status_2(arguments, cause):
    result = CliRunner().invoke(main, ["plan", "p", *arguments.split()])
    assert (result.exit_code, cause in result.output) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "finding"),
    [
        ("plan nowhere", "source-missing"),
        ("plan bin", "unsupported-source"),
        ("plan p --local --prefix file/out", "not-writable"),
        ("plan p --local --out bin", "bad-plan"),
        ("install p -m cuda", "module-command-missing"),
        ("install p -p gpu", "slurm-unreachable"),
        ("install p --site nowhere", "bad-config"),
        ("status p", "bad-plan"),
        ("submit nowhere", "bad-plan"),
    ],
)
def test_bad_input_is_one_finding_and_writes_nothing(hpcinstall, tmp_path, arguments, finding):
    before = sorted(tmp_path.rglob("*"))
    done = hpcinstall(*arguments.split(), "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["format"], ids(report["findings"])) == (1, 1, [finding])
    assert (done.stderr.count("error: "), done.stderr.count("  fix: ")) == (1, 1)
    assert sorted(tmp_path.rglob("*")) == before


def test_plan_then_status(hpcinstall, tmp_path):
    report = json.loads(hpcinstall("plan", "p", "--out", "plan", "--prefix=~/out", "--json").stdout)
    assert (report["plan_dir"], report["prefix"]) == (f"{tmp_path}/plan", f"{tmp_path}/out")
    assert (report["module_system"], report["modules"], report["job"]) == (None, [], None)
    assert json.loads(hpcinstall("status", "plan", "--json", "--wait").stdout)["state"] == "planned"
    assert "no job of this plan has started" in hpcinstall("logs", "plan").stderr


def test_a_moved_plan_is_not_submitted(hpcinstall, tmp_path):
    hpcinstall("plan", "p", "--out", "plan")
    (tmp_path / "plan").rename(tmp_path / "moved")
    assert f"was written for {tmp_path}/plan" in hpcinstall("submit", "moved").stderr


@pytest.mark.parametrize("platform", ["win32", "darwin"])
@pytest.mark.parametrize("command", ["detect", "env", "plan p", "install p", "status p"])
def test_another_platform_gets_a_message_and_no_import_error(platform, command):
    """A stand-in: this is Linux, with the platform's name changed and without the modules that Windows lacks."""
    code = (
        "import os, sys, click, shutil, subprocess; del os.sched_getaffinity, os.statvfs, os.getuid\n"
        "sys.modules.update(dict.fromkeys(['fcntl', 'grp', 'pwd', 'resource', 'termios', 'pty']))\n"
        f"sys.platform = {platform!r}; from hpcinstall.cli import main; main()"
    )
    line = [sys.executable, "-c", code, *command.split(), "--json"]
    done = subprocess.run(line, cwd=CHECKOUT, capture_output=True, text=True)
    assert (done.returncode, ids(json.loads(done.stdout)["findings"])) == (1, ["unsupported-platform"]), done.stderr
    assert "WSL" in done.stderr


def test_an_option_that_goes_before_the_command():
    result = CliRunner().invoke(main, ["install", ".", "--host", "far"])
    assert (result.exit_code, "--host goes before the command" in result.output) == (2, True)
