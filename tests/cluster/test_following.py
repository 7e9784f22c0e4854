"""Watching a job, and the ways in which it can end."""

import re

import pexpect
import pytest

from tests.support.samples import ids
from tests.support.shells import wait_for_result, wait_for_stage

pytestmark = pytest.mark.cluster
WAITS = "$PROJECTS/waits --out plan --prefix out -D GATE=$PWD/gate"


def terminal(login, line):
    program, *arguments = login.argv(f"export TERM=xterm; exec {line}")
    # A terminal sends Ctrl-C to every process in it, and the helpers that enter the cluster would die of it.
    arguments = ["--ignore-signal=INT", program, *arguments[:-3], "env", "--default-signal=INT", *arguments[-3:]]
    return pexpect.spawn("env", arguments, encoding="utf-8", timeout=60, dimensions=(24, 100))


def test_plain_lines_when_not_on_a_terminal(login):
    output = login.run("hpcinstall install $PROJECTS/saxpy -m cuda/12.4 -p hopper --prefix out").stdout
    order = r"job \d+ is pending.*job \d+ on h100-01.*configure\n.*build 5/5\n.*verify\n.*installed in .*sm_90\)\nuse "
    assert re.search(order, output, re.DOTALL), output
    assert not re.search("[\x1b\r]", output)


def test_ctrl_c_stops_the_watching_and_not_the_job(login):
    child = terminal(login, f"hpcinstall install {WAITS}")
    child.expect(r"build .*━.*1/2")
    child.sendintr()
    child.expect(r"hpcinstall status plan --wait\s+cancel it with: scancel (\d+)")
    job_id = child.match[1]
    child.expect(pexpect.EOF)
    assert child.wait() == 130
    status = login.json("hpcinstall status plan")
    assert (status["state"], status["stage"], status["job_id"]) == ("running", "build", job_id)
    log = login.run("(sleep 1; touch gate) & hpcinstall logs plan -f").stdout
    assert log.endswith("== hpcinstall ended: installed\n")
    assert login.run("hpcinstall logs plan").stdout == log


def test_on_a_terminal_the_partition_is_asked_for(login):
    child = terminal(login, "hpcinstall plan $PROJECTS/saxpy -m cuda/12.4 --out plan")
    child.expect(r"gpu +a100, v100\s+hopper.*\(gpu, hopper\): ")
    child.sendline("hopper")
    child.expect(pexpect.EOF)
    assert "#SBATCH --partition=hopper\n" in (login.folder / "plan/job.sbatch").read_text()


def test_cancelled_while_running(login):
    job_id = login.json(f"hpcinstall install {WAITS} --detach")["job_id"]
    wait_for_stage(login.folder / "plan", "build")
    assert ids(login.json(f"hpcinstall plan {WAITS}", status=1)["findings"]) == ["job-active"]
    login.run(f"scancel {job_id}")
    result = wait_for_result(login.folder / "plan")
    assert (result["state"], result["stage"], result["job_id"]) == ("cancelled", "build", job_id)
    assert login.json("hpcinstall status plan", status=1)["state"] == "cancelled"


def test_pending_by_plain_sbatch_and_then_cancelled(login):
    job_id = login.run(f"hpcinstall plan {WAITS} >&2; sbatch --parsable --hold plan/job.sbatch").stdout.strip()
    status = login.json("hpcinstall status plan")
    assert (status["state"], status["job_id"], status["reason"]) == ("pending", job_id, "JobHeldUser")
    assert login.json(f"scancel {job_id}; hpcinstall status plan --wait", status=1)["state"] == "cancelled"


def test_killed_outright(login):
    job_id = login.json(f"hpcinstall install {WAITS} --detach")["job_id"]
    wait_for_stage(login.folder / "plan", "build")
    status = login.json(f"scancel --full --signal=KILL {job_id}; hpcinstall status plan --wait", status=1)
    assert status["state"] in ("cancelled", "failed")
    assert not (login.folder / "out").exists()


@pytest.mark.slow
def test_the_time_limit(login):
    login.run(f"hpcinstall install {WAITS} -t 1", status=1)
    result = wait_for_result(login.folder / "plan")
    assert (result["state"], result["stage"], ids(result["findings"])) == ("failed", "build", ["time-limit"])
