"""Shells in which a test types what a user would: one on this machine, and one on the test cluster."""

import json
import os
import re
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pexpect
import pytest


def cached(name):
    """Something that scripts/test installs."""
    if "HPCINSTALL_TEST_CACHE" not in os.environ:
        pytest.skip("needs what scripts/test installs: run `scripts/test -- ARGUMENT...`")
    path = Path(os.environ["HPCINSTALL_TEST_CACHE"], name)
    assert path.exists(), f"scripts/test did not install {path}"
    return path


@dataclass
class Shell:
    launcher: list  # runs a line of bash
    setup: str
    folder: Path  # the current directory

    def argv(self, line):
        return [*map(str, self.launcher), f"{self.setup}\ncd {shlex.quote(str(self.folder))} || exit\n{line}"]

    def run(self, line, status=0):
        done = subprocess.run(self.argv(line), capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=400)
        logs = "".join(log.read_text(errors="replace")[-3000:] for log in self.folder.glob("*/build.log"))
        assert done.returncode == status, f"{line}\n{done.stdout}\n{done.stderr}\n{logs}"
        assert "Traceback" not in done.stderr
        return done

    def json(self, line, status=0):
        return json.loads(self.run(f"{line} --json", status).stdout)


def terminal(login, line, columns=100):
    program, *arguments = login.argv(f"export TERM=xterm; exec {line}")
    # A terminal sends Ctrl-C to every process in it, and the helpers that enter the cluster would die of it.
    arguments = ["--ignore-signal=INT", program, *arguments[:-3], "env", "--default-signal=INT", *arguments[-3:]]
    return pexpect.spawn("env", arguments, encoding="utf-8", timeout=60, dimensions=(24, columns))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.1)
    return value


def wait_for_stage(plan, stage):
    """The contents of progress.json, once the job is in that stage."""

    def progress():
        try:
            state = json.loads((plan / "progress.json").read_text())
        except FileNotFoundError:
            return None
        return state if state["stage"] == stage else None

    return wait_until(progress)


def wait_for_result(plan, seconds=200):
    wait_until((plan / "result.json").exists, seconds)
    return json.loads((plan / "result.json").read_text())


def gpu_code(path):
    """What NVIDIA's own tool sees in a file, such as {"sm_90.cubin"}."""
    cuobjdump = cached("tools/cuobjdump-wheel/nvidia/cu13/bin/cuobjdump")
    listing = subprocess.run([cuobjdump, path], capture_output=True, text=True).stdout
    entries = re.findall(r"Fatbin (elf|ptx) code:\n=+\narch = (\w+)", listing)
    return {f"{arch}.{'cubin' if kind == 'elf' else 'ptx'}" for kind, arch in entries}


def loads(path):
    """Library name -> the file that the loader takes, with an empty environment."""
    listing = subprocess.run(["/usr/bin/ldd", path], capture_output=True, text=True, env={}, check=True).stdout
    return dict(re.findall(r"(\S+) => (.*?)(?: \(0x.*)?$", listing, re.MULTILINE))
