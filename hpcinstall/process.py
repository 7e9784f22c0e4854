"""The one place that starts other programs."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_COULD_NOT_RUN = 127
_TIMED_OUT = 124


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def ok(self) -> bool:
        return self.status == 0


def run(
    command: Sequence[str], env: Mapping[str, str], timeout: float | None = 120, cwd: str | Path | None = None
) -> Outcome:
    """Run to the end. A program that is missing or hangs is a failed outcome like any other."""
    try:
        done = subprocess.run(
            command,
            env=env,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        return Outcome(_TIMED_OUT, "", f"{command[0]} gave no answer in {timeout} s")
    except OSError as error:
        return Outcome(_COULD_NOT_RUN, "", f"{command[0]}: {error.strerror}")
    return Outcome(done.returncode, done.stdout, done.stderr)


def run_attached(command: Sequence[str], env: Mapping[str, str]) -> int:
    """Run with this terminal, and leave Ctrl-C to it. Returns its exit status, as a shell gives it."""
    with subprocess.Popen(command, env=env) as child:
        while child.returncode is None:
            with suppress(KeyboardInterrupt):
                child.wait()
    return child.returncode if child.returncode >= 0 else 128 - child.returncode


def start_detached(command: Sequence[str], env: Mapping[str, str], log: Path) -> int:
    """Start a program that outlives Ctrl-C and the terminal. Returns its process id."""
    with log.open("ab") as output:
        return subprocess.Popen(
            command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        ).pid


def is_running(pid: int, script: str) -> bool:
    """Whether this process is alive and still runs that script, for ids are reused."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(") ")[2][:1]
        arguments = Path(f"/proc/{pid}/cmdline").read_text(errors="replace")
    except OSError:
        return False
    # The arguments read as empty for a moment during an exec.
    return state != "Z" and (not arguments or script in arguments)


def for_git(env: Mapping[str, str]) -> dict[str, str]:
    """Variables such as GIT_DIR, which a hook sets, would turn a command on another repository."""
    kept = {name: value for name, value in env.items() if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")}
    return {**kept, "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}


def which(program: str, env: Mapping[str, str]) -> str | None:
    found = shutil.which(program, path=env.get("PATH", ""))
    return str(Path(found).absolute()) if found else None
