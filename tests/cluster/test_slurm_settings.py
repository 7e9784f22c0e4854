"""Settings that the usual test cluster lacks: preemption, cloud nodes and a partition for some accounts."""

import pytest

from tests.support.samples import ids
from tests.support.shells import wait_for_stage, wait_until

pytestmark = pytest.mark.cluster
WAITS = "$PROJECTS/waits --out plan --prefix out -D GATE=$PWD/gate"
SETTINGS = """
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
SlurmctldParameters=preempt_send_user_signal
PartitionName=spare Nodes=cpu01 GraceTime=20 PriorityTier=0
PartitionName=theirs Nodes=cpu01 AllowAccounts=others
SuspendProgram=/bin/true
ResumeProgram=/bin/true
NodeName=cloud1 State=CLOUD
PartitionName=burst Nodes=cloud1 SuspendTime=600
"""


@pytest.fixture
def cluster(clusters):
    return clusters(CONF=SETTINGS)


def test_the_signal_before_a_preemption_is_no_time_limit(login):
    login.run(f"hpcinstall install {WAITS} -p spare -c 8 --detach")
    wait_for_stage(login.folder / "plan", "build")
    login.run("sbatch -p cpu -c 8 --wrap true")
    wait_until(lambda: not login.run("squeue --me --noheader -p spare").stdout)
    assert ids(login.json("hpcinstall status plan --wait", 1)["findings"]) == ["preempted"]


def test_a_partition_of_nodes_that_are_powered_down(login):
    assert login.json(f"hpcinstall plan {WAITS} -p burst")["findings"] == []


def test_a_partition_that_is_not_for_this_account(login):
    [finding] = login.json(f"timeout 60 hpcinstall install {WAITS} -p theirs", 1)["findings"]
    assert finding["id"] == "never-starts"
