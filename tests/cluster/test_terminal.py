"""What a person at a terminal gets."""

import re

import pexpect
import pytest

from tests.support.shells import terminal

pytestmark = pytest.mark.cluster
PLAN = "hpcinstall plan $PROJECTS/four-libraries -m cuda -m nccl -m cudnn -m openblas"


def test_a_plan_and_an_error_fit_80_columns(login):
    said = terminal(login, f"{PLAN} -p gpu -t 9:00:00 --gpu-arch 35", columns=80).read()
    lines = re.sub(r"\x1b\[[\d;]*m", "", said).splitlines()
    assert "\x1b[31m" in said
    assert [line for line in lines if len(line) > 80 and len(line.split()) > 1] == []


def test_no_color(login):
    said = terminal(login, f"env NO_COLOR=1 {PLAN} -p nowhere").read()
    assert ("error: " in said, "\x1b" in said) == (True, False)


def test_tab_completes_partitions_plans_and_files(login):
    login.run(f"cd /; {PLAN} -p hopper --out {login.folder}/far/away; touch {login.folder}/mend.patch")
    shell = terminal(login, "env PS1='ready> ' bash --norc", columns=200)
    shell.sendline('eval "$(_HPCINSTALL_COMPLETE=bash_source hpcinstall)"')
    for typed, whole in [("plan -p gpu,ho", "gpu,hopper"), ("status ", "far/away"), ("plan --patch me", "mend.patch")]:
        shell.expect("ready> ")
        shell.send(f"hpcinstall {typed}\t")
        shell.expect(whole)
        shell.sendline("\x15")  # erases the line
    shell.sendline("exit")
    shell.expect(pexpect.EOF)
