import socket

import pytest

from hpcinstall.site.load import Here, site_tree
from hpcinstall.site.model import Site
from hpcinstall.site.shapes import leaves, structured
from tests.support.samples import write_files


@pytest.fixture
def layered(tmp_path):
    def load(files, option=None, **env):
        write_files(tmp_path, {name: f"format: 1\n{text}" for name, text in files.items()})
        here = Here({"HOME": str(tmp_path), "PATH": str(tmp_path / "bin"), **env}, tmp_path / "etc")
        return site_tree(option and str(tmp_path / option), here)

    return load


def test_each_layer_wins_over_those_before_and_is_named(layered, tmp_path):
    keys = ["account", "qos", "partition", "constraint"]
    names = ["etc/a.yaml", "module/site.yaml", ".config/hpcinstall/mine.yml", "given.yaml"]
    files = {name: f"job: {{{', '.join(f'{key}: v{n}' for key in keys[n:])}}}" for n, name in enumerate(names)}
    found = dict(leaves(layered(files, "given.yaml", HPCINSTALL_SITE=str(tmp_path / "module/site.yaml"))))
    assert [(found[f"job.{key}"].value, found[f"job.{key}"].file) for key in keys] == [
        (f"v{n}", tmp_path / name) for n, name in enumerate(names)
    ]
    assert found["job.cpus"].file.name == "generic.yaml"


def test_entries_add_up_and_a_plain_list_replaces(layered):
    files = {
        "etc/1.yaml": "modules: {base: [a, b], forbidden: {modules: x}}",
        "etc/2.yaml": "modules: {base: [c], forbidden: {modules: y}}",
    }
    modules = structured(layered(files), Site).modules
    assert (modules.base, [each.modules for each in modules.forbidden]) == (("c",), [("y",), ("x",)])


def test_extends_takes_a_convention_or_a_neighbour(layered):
    files = {"etc/a.yaml": "extends: [bright, ../common.yaml]\nname: ours", "common.yaml": "help: desk\nname: theirs"}
    site = structured(layered(files), Site)
    assert (site.name, site.help, site.modules.base) == ("ours", "desk", ("shared",))


@pytest.mark.parametrize(
    ("match", "applies"),
    [
        ("variable: CENTRE", True),
        ("variable: [OTHER, CENTRE=n*]", True),
        ("variable: CENTRE=south", False),
        (f"host: '{socket.gethostname()[:1].upper()}*'", True),
        ("host: no-such-host, variable: CENTRE", False),
        ("cluster: Alpha", True),
        ("cluster: beta", False),
    ],
)
def test_a_config_applies_where_it_matches(layered, tmp_path, match, applies):
    write_files(tmp_path, {"bin/sbatch": "#!/bin/sh\n", "slurm.conf": "ClusterName=alpha\n"})
    env = {"CENTRE": "north", "SLURM_CONF": str(tmp_path / "slurm.conf")}
    site = structured(layered({"etc/a.yaml": f"match: {{{match}}}\nname: ours"}, **env), Site)
    assert (site.name == "ours") == applies


def test_another_clusters_slip_does_no_harm_here(layered):
    assert structured(layered({"etc/a.yaml": "match: {variable: NO}\njbo: 1"}), Site).name is None


def test_a_shipped_config_is_recognised_unless_another_is_named(layered):
    assert structured(layered({}, CC_CLUSTER="narval"), Site).gpu_job.gpu_type == "a100"
    assert structured(layered({"a.yaml": ""}, "a.yaml", CC_CLUSTER="narval"), Site).name is None
    assert structured(layered({}, HPCINSTALL_SITE="lumi"), Site).name == "LUMI"
