"""Run commands in turns on the test cluster's login node, and say what each cost."""

from __future__ import annotations

import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median

CHECKOUT = Path(__file__).resolve().parents[2]
_FILE_CALLS = "%file,%fstat,getdents64"


@dataclass(frozen=True)
class Cost:
    """Child processes are counted."""

    wall_s: float
    cpu_s: float
    peak_mb: float


@dataclass(frozen=True)
class Trial:
    command: str
    before: str = ""  # in the same shell, and not measured
    status: int = 0
    as_root: bool = False  # outside the cluster, as a laptop is


@dataclass(frozen=True)
class Bench:
    cache: Path
    cluster: Path

    @property
    def home(self) -> Path:
        return self.cluster / "home"

    def costs(self, *trials: Trial, rounds: int, warm_up: bool = True) -> Sequence[Cost]:
        """The medians. The trials take turns, so that a busy moment hits all alike."""
        runs = [[self._cost(trial) for trial in trials] for _ in range(warm_up + rounds)][warm_up:]
        return [Cost(*map(median, zip(*map(astuple, own)))) for own in zip(*runs)]

    def file_operations(self, trial: Trial) -> int:
        counts = self._under(f"strace -f -c -U calls -e trace={_FILE_CALLS} -o", trial)
        return int(re.findall(r"(\d+) total", counts)[0])

    def run(self, line: str, status: int = 0, as_root: bool = False) -> None:
        own = self.cache / "benchmark"
        setup = (
            f"cd {self.home}; export PATH=$PATH:{own}/ours/bin:{own}/easybuild/bin EB_PYTHON={own}/easybuild/bin/python"
        )
        if as_root:
            command = ["bash", "-c", f"{setup} XDG_CACHE_HOME={own}/laptop\n{line}"]
        else:
            subprocess.run(["chown", "-R", "--from=root", f"--reference={self.home}", self.home], check=True)
            script = f"{setup}; module use {self.cache}/stack/modulefiles\n{line}"
            command = [f"{CHECKOUT}/scripts/testcluster", "as-user", str(self.cluster), "bash", "-lc", script]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode != status:
            sys.exit(f"{line}\nended with {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")

    def _cost(self, trial: Trial) -> Cost:
        wall, user, system, kibibytes = map(float, self._under("time -q -f '%e %U %S %M' -o", trial).split())
        return Cost(wall, user + system, kibibytes * 1024 / 1e6)

    def _under(self, tool: str, trial: Trial) -> str:
        """What the tool wrote to the file that it takes as its last option."""
        (answer := self.home / "measured").unlink(missing_ok=True)
        line = f"{trial.before}\nenv {tool} {answer} bash -p -c {shlex.quote(trial.command)}"
        self.run(line, trial.status, trial.as_root)
        return answer.read_text()
