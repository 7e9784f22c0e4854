import subprocess

import pytest

from tests.support.samples import CHECKOUT, PROJECTS, ids, write_files
from tests.support.shells import cached, wait_until

pytestmark = pytest.mark.cluster


@pytest.mark.parametrize(("option", "reason"), [("-t 10:00:00", "PartitionTimeLimit"), ("-c 999", "PartitionConfig")])
def test_what_slurm_would_leave_pending_is_refused(login, option, reason):
    install = f"hpcinstall install $PROJECTS/own-rpath -p cpu {option} --detach"
    assert ids(login.json(install, status=1)["findings"]) == ["over-limit"]
    assert login.run("squeue --me --noheader").stdout == ""
    job = login.json(f"{install} --ignore over-limit")["job_id"]
    wait_until(lambda: login.run(f"squeue --noheader --format=%r --jobs={job}").stdout.strip() == reason)


def test_a_limit_that_only_scontrol_shows(login, cluster):
    def update(setting):
        command = f'eval "$({CHECKOUT}/scripts/testcluster env {cluster})"; scontrol update PartitionName=cpu {setting}'
        subprocess.run(["bash", "-c", command], check=True)

    update("MaxMemPerNode=3000")
    try:
        assert login.json("hpcinstall plan $PROJECTS/own-rpath")["job"]["mem"] == "3000M"
        assert ids(login.json("hpcinstall plan $PROJECTS/own-rpath --mem 4G", status=1)["findings"]) == ["over-limit"]
    finally:
        update("MaxMemPerNode=0")


def test_a_toolkit_with_no_code_for_the_v100(login):
    """The stand-in is the real nvcc 12.4, which lists architectures as CUDA 13 does."""
    real = cached("stack/sw/cuda/12.4")
    nvcc = f'#!/bin/sh\n[ "$1" != --list-gpu-code ] || exec printf "sm_75\\nsm_80\\n"\nexec {real}/bin/nvcc "$@"\n'
    prefix = write_files(login.folder / "cuda", {"bin/nvcc": nvcc})
    for name in ("include", "lib64"):
        (prefix / name).symlink_to(real / name)
    write_files(login.folder, {"modules/cuda/99": f"#%Module\nprepend-path PATH {prefix}/bin"})
    plan = "module use $PWD/modules; module load cuda/99; hpcinstall plan $PROJECTS/saxpy -p gpu"
    (finding,) = login.json(f"{plan} -C v100", status=1)["findings"]
    assert (finding["id"], finding["fix"]) == ("arch-unsupported", "module swap cuda/99 cuda/12.4")
    assert login.json(f"{plan} -C a100")["findings"] == []


def test_a_full_disk_at_the_prefix(tmp_path):
    """It needs root, for a small file system of its own."""
    plan = f"{cached('venv3.13/bin')}/hpcinstall plan {PROJECTS}/own-rpath --local --prefix {tmp_path}/small/p"
    (tmp_path / "small").mkdir()

    def plan_with(size):
        line = f"mount -t tmpfs -o {size} none {tmp_path}/small && HOME={tmp_path} {plan}"
        return subprocess.run(["unshare", "--mount", "bash", "-c", line], capture_output=True, text=True)

    for size in ("size=1m", "nr_inodes=20", "nr_inodes=1"):
        done = plan_with(size)
        assert (done.returncode, "too little room for the prefix" in done.stderr) == (1, True), done.stderr
    assert (plan_with("size=1g").returncode, plan_with("size=1g").stderr) == (0, "")


def test_a_place_that_only_the_end_of_the_job_would_write_to(login):
    write_files(login.folder, {"site.yaml": "format: 1\nmodule_dir: /usr/modules"})
    plan = "hpcinstall plan $PROJECTS/own-rpath --prefix"
    assert ids(login.json(f"{plan} out --site site.yaml", 1)["findings"]) == ["not-writable"]
    login.run("mkdir -p shut/out; chmod a-w shut")
    assert login.json(f"{plan} shut/out")["findings"] == []
    assert ids(login.json(f"{plan} shut/out --command make", 1)["findings"]) == ["not-writable"]


def test_a_job_whose_partition_is_left_to_slurm_can_be_resized(login):
    write_files(login.folder, {"site.yaml": "format: 1\njob: {partition: none}"})
    login.run("hpcinstall plan $PROJECTS/own-rpath --site site.yaml --out plan")
    assert ids(login.json("hpcinstall submit plan -t 9:00:00", 1)["findings"]) == ["over-limit"]
    assert login.json("hpcinstall submit plan -t 10")["job_id"]


def test_a_resized_job_is_held_to_the_sites_limits_while_its_config_is_there(login):
    write_files(login.folder, {"site.yaml": "format: 1\npartitions: {cpu: {max_time: 20}}"})
    login.run("hpcinstall plan $PROJECTS/own-rpath --site site.yaml --out plan")
    [finding] = login.json("hpcinstall submit plan -t 30", 1)["findings"]
    assert (finding["id"], finding["fix"]) == ("over-limit", "-t 0:20:00")
    assert login.json("rm site.yaml; hpcinstall submit plan -t 30")["job_id"]
