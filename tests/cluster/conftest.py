"""Real Slurm clusters, started when a test first needs them."""

import pytest

from tests.support.clusters import log_in, remove_cluster, start_cluster
from tests.support.laptops import Laptop, Sshd


@pytest.fixture(scope="session")
def clusters():
    started = {}

    def cluster(**settings):
        if (key := str(settings)) not in started:
            started[key] = start_cluster(**settings)
        return started[key]

    yield cluster
    for folder in started.values():
        remove_cluster(folder)


@pytest.fixture
def cluster(clusters, request):
    """Its folder. It has Lmod, unless the test takes `module_system` and so runs under both."""
    system = request.getfixturevalue("module_system") if "module_system" in request.fixturenames else "lmod"
    return clusters(MODULES="lmod" if system == "lmod" else "tcl")


@pytest.fixture
def login(cluster):
    shell = log_in(cluster)
    yield shell
    shell.run("scancel --me")


@pytest.fixture(params=["paramiko", "ssh"])
def transport(request):
    return request.param


@pytest.fixture
def laptop(cluster, login, tmp_path, request):
    """It takes the transport that the SSH config calls for, unless the test takes `transport` and so runs with both."""
    sshd = Sshd(cluster, login.folder)
    sshd.start()
    transport = request.getfixturevalue("transport") if "transport" in request.fixturenames else "auto"
    yield Laptop.before(sshd, tmp_path, transport)
    sshd.stop()
