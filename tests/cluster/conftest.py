"""Real Slurm clusters, started when a test first needs them."""

import pytest

from tests.support.clusters import log_in, remove_cluster, start_cluster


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
