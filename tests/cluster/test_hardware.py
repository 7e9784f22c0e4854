"""Mixed partitions, probes and build partitions. A node's CPU is changed by laying a file over its /proc/cpuinfo."""

import http.server
import json
import platform
import threading
from contextlib import contextmanager

import archspec.cpu
import pytest

from hpcinstall.quoting import for_sbatch
from tests.support.clusters import as_root
from tests.support.pythons import use_new_venv
from tests.support.samples import ids, write_files
from tests.support.shells import gpu_code, wait_for_result
from tests.support.texts import HOSTILE

pytestmark = pytest.mark.cluster
SAXPY = "$PROJECTS/saxpy -m cuda/12.4 --out plan --prefix out"


@pytest.fixture
def index(login):
    server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    login.setup += f"\nexport PIP_INDEX_URL=http://me:hush-hush@127.0.0.1:{server.server_port}/simple"
    yield server
    server.shutdown()
    server.server_close()


@contextmanager
def features(cluster, node, words):
    update = f"scontrol update NodeName={node} ActiveFeatures={{0}} AvailableFeatures={{0}}"
    before = as_root(cluster, f"sinfo --noheader --nodes={node} --format=%f").replace("(null)", "").split()[0]
    as_root(cluster, update.format(words))
    try:
        yield
    finally:
        as_root(cluster, update.format(before))


@pytest.fixture
def mixed(cluster):
    """A partition of the A100 and the H100."""
    as_root(cluster, "scontrol create PartitionName=mixed Nodes=a100-01,h100-01")
    yield
    as_root(cluster, "scancel -p mixed; timeout 20 sh -c 'until scontrol delete PartitionName=mixed; do sleep 1; done'")


def test_probe(login, index, closed_port):
    seen = login.json("hpcinstall probe")["node_types"]
    assert [(n["partition"], n["gpu_archs"], n["driver"], n["reaches_index"]) for n in seen] == [
        ("cpu", [], None, True),
        ("gpu", ["80"], "580.65.06", True),
        ("gpu", ["70"], "580.65.06", True),
        ("hopper", ["90"], "580.65.06", True),
    ]
    assert {(n["cpu"], n["os"][:6], round(n["age_days"])) for n in seen} == {(archspec.cpu.host().name, "Debian", 0)}
    [again] = login.json(f"PIP_INDEX_URL=http://127.0.0.1:{closed_port} hpcinstall probe -p hopper")["node_types"]
    assert again["reaches_index"] is False
    assert login.json(f"hpcinstall plan {SAXPY} -p hopper")["gpu_archs"] == ["90"]
    login.run("grep -r hush-hush .", status=1)


def test_a_probe_that_cannot_run_does_not_hang(login, cluster, index):
    as_root(cluster, "scontrol update NodeName=v100-01 State=DRAIN Reason=test")
    try:
        probed = login.json("hpcinstall probe -p gpu")
    finally:
        as_root(cluster, "scontrol update NodeName=v100-01 State=RESUME")
    assert ([n["gpu_known_by"] for n in probed["node_types"]], ids(probed["findings"])) == (
        ["job", "name"],
        ["probe-failed"],
    )


def test_a_build_covers_the_partition_and_notes_what_it_saw(login):
    result = login.json(f"hpcinstall install {SAXPY} -p gpu")
    assert gpu_code(login.folder / "out/lib/libsaxpy_core.so") == {"sm_70.cubin", "sm_80.cubin"}
    known = login.json("hpcinstall probe -p gpu --cached")["node_types"]
    assert [(n["nodes"], n["driver"]) for n in known if n["gpu_known_by"] == "job"] == [(result["node"], "580.65.06")]


def test_install_probes_what_no_name_tells(login, cluster, mixed, index):
    with features(cluster, "h100-01", "new"):
        planned = login.json(f"hpcinstall plan {SAXPY} -p mixed")
        assert (planned["gpu_archs"], ids(planned["findings"])) == (["80"], ["mixed-gpus"])
        done = login.run(f"hpcinstall install {SAXPY} -p mixed --until configure --json")
    assert (done.stderr.count("probing "), json.loads(done.stdout)["gpu_archs"]) == (1, ["80", "90"])


def test_a_build_partition_and_a_name_that_lies(login, cluster):
    with features(cluster, "h100-01", "a100"):
        login.run(f"hpcinstall plan {SAXPY} -p hopper --build-partition cpu; sbatch plan/job.sbatch")
        result = wait_for_result(login.folder / "plan")
        assert (result["state"], result["node"], ids(result["findings"])) == ("failed", "h100-01", ["wrong-gpu-arch"])
        assert not (login.folder / "out").exists()
        result = login.json(f"hpcinstall install {SAXPY} -p hopper --build-partition cpu --check 'hostname >&2'")
    assert (result["state"], result["node"], result["part"]) == ("installed", "h100-01", "check")
    assert gpu_code(login.folder / "out/lib/libsaxpy_core.so") == {"sm_90.cubin"}
    jobs = login.run("squeue --me --noheader --states=all --sort=i --format='%P %b'").stdout.splitlines()
    assert jobs[-2:] == ["cpu N/A", "hopper gres:gpu:1"]


def test_a_package_in_scratch_on_a_build_partition(login, cluster):
    site_packages = use_new_venv(login)
    options = f"-m openblas -p hopper --build-partition cpu --scratch '{cluster}/node-local/$SLURM_JOB_ID'"
    result = login.json(f"hpcinstall install $PROJECTS/cmake-under-pip {options} --out plan")
    assert [check["outcome"] for check in result["checks"] if check["name"] == "import"] == ["passed"]
    assert list(site_packages.glob("divider*.so"))
    assert f"{cluster}/node-local/" in (login.folder / "plan/build.log").read_text()
    assert as_root(cluster, f"find {cluster}/node-local -name 'hpcinstall*'", "cpu01") == ""


def test_a_command_waits_outside_its_prefix_for_its_check(login):
    install = (
        "hpcinstall install $PROJECTS/waits -p hopper --build-partition cpu --prefix out --command 'echo {} >$PREFIX/v'"
    )
    login.run(install.format(1))
    login.run(install.format(2) + " --check 'grep 1 $PREFIX/v'", status=1)
    assert (login.folder / "out/v").read_text() == "1\n"


@pytest.fixture
def old_cpu(cluster, login, index):
    if platform.machine() != "x86_64":
        pytest.skip("the stand-in CPU is an x86")
    flags = " ".join(archspec.cpu.TARGETS["nehalem"].features | archspec.cpu.TARGETS["x86_64_v2"].features)
    write_files(login.folder, {"cpuinfo": f"vendor_id : GenuineIntel\nflags : {flags}\n\n"})
    as_root(cluster, f"mount --bind {login.folder}/cpuinfo /proc/cpuinfo", "h100-01")
    login.run("hpcinstall probe -p hopper")
    yield
    as_root(cluster, "umount /proc/cpuinfo", "h100-01")


@pytest.mark.parametrize("system", ["cmake", "make"])
def test_native_means_the_targets_cpu(login, old_cpu, system):
    install = f"hpcinstall install $PROJECTS/native-cpu --build-system {system} --prefix out"
    assert login.run(f"{install} -p cpu >&2; out/bin/vectors").stdout == "AVX\n"
    findings = login.json(f"{install} -p hopper --build-partition cpu")["findings"]
    assert [f["severity"] for f in findings if f["id"] == "illegal-instruction"] == ["note"]
    assert login.run("out/bin/vectors").stdout == "no AVX\n"


def test_a_native_that_is_put_together_is_caught_each_time(login, old_cpu):
    login.run(
        "cp -r $PROJECTS/native-cpu p; rm p/CMakeLists.txt; sed -i 's/=native/=$(CPU)/; 1i CPU = native' p/Makefile"
    )
    for _ in range(2):
        findings = login.json("hpcinstall install p -p hopper --build-partition cpu --prefix out", 1)["findings"]
        assert (findings[0]["id"], findings[0]["severity"]) == ("illegal-instruction", "error")


def test_a_sticky_module_at_the_purge(login, cluster, module_system):
    sticky = {"lmod": {"site/1.lua": 'add_property("lmod", "sticky")'}}.get(
        module_system, {"site/1": "#%Module", "site/.modulerc": "#%Module\nmodule-tag super-sticky site/1"}
    )
    write_files(login.folder / "modules", sticky)
    profile = login.folder / "profile.sh"
    profile.write_text(f"module use {cluster}/modulefiles {login.folder}/modules; module load site/1")
    as_root(cluster, f"mount --bind {profile} /etc/profile.d/zz-testcluster.sh", "cpu01")
    try:
        line = f"source {profile}; hpcinstall install $PROJECTS/bare-lapack -m openblas --prefix out"
        assert login.json(line)["state"] == "installed"
    finally:
        as_root(cluster, "umount /etc/profile.d/zz-testcluster.sh", "cpu01")


def test_values_reach_sbatch_unchanged(login):
    texts = [f"x{text}x" for text in HOSTILE if not set(text) & set('\\"\n')][:40]
    scripts = {f"{n:02}.sh": f"#!/bin/sh\n#SBATCH --job-name={for_sbatch(text)}\n" for n, text in enumerate(texts)}
    write_files(login.folder, scripts)
    line = "for f in *.sh; do sbatch --hold $f >&2; done; squeue --me --noheader --states=PD --sort=i --format=%j"
    assert login.run(line).stdout.splitlines() == texts
