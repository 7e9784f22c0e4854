"""Real Slurm clusters, one for each module system, started when a test first needs them."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.samples import CHECKOUT, EXAMPLE, PROJECTS
from tests.support.shells import Shell, cached

TESTCLUSTER = CHECKOUT / "scripts/testcluster"


@pytest.fixture(scope="session")
def clusters():
    started = {}

    def cluster(module_system):
        if module_system not in started:
            stub = cached("stack/sw/cuda/12.4/lib64/stubs/libcuda.so")
            # Not below pytest's own temporary folder, which the cluster's user cannot enter.
            folder = started[module_system] = Path(tempfile.mkdtemp(prefix="hpcinstall-cluster-", dir="/var/tmp"))
            settings = {
                "TESTCLUSTER_MODULES": "lmod" if module_system == "lmod" else "tcl",
                "TESTCLUSTER_DRIVER_STUB": stub,
            }
            subprocess.run([TESTCLUSTER, "up", folder], env={**os.environ, **settings}, check=True)
            shutil.copytree(PROJECTS, folder / "projects")
            shutil.copytree(EXAMPLE, folder / "projects/saxpy")
            subprocess.run(["chmod", "-R", "a+rX", folder / "projects"], check=True)
        return started[module_system]

    yield cluster
    for folder in started.values():
        subprocess.run([TESTCLUSTER, "down", folder], check=True)
        shutil.rmtree(folder)


@pytest.fixture
def cluster(clusters, request):
    """Its folder. It has Lmod, unless the test takes `module_system` and so runs under both."""
    return clusters(request.getfixturevalue("module_system") if "module_system" in request.fixturenames else "lmod")


@pytest.fixture
def login(cluster):
    """A login shell of the unprivileged user, in a new folder."""
    folder = Path(tempfile.mkdtemp(dir=cluster / "home"))
    owner = (cluster / "home").stat()
    os.chown(folder, owner.st_uid, owner.st_gid)
    setup = f"PROJECTS={cluster}/projects PATH=$PATH:{cached('venv3.13/bin')}; module use {cached('stack/modulefiles')}"
    shell = Shell([TESTCLUSTER, "as-user", cluster, "bash", "-lc"], setup, folder)
    yield shell
    shell.run("scancel --me")
