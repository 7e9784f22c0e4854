"""An admin writes and checks a config, and their users need no option."""

import pytest

from tests.support.samples import ids, write_files
from tests.support.shells import cached, gpu_code

pytestmark = pytest.mark.cluster


def test_from_nothing_to_a_checked_config_and_an_install_with_no_option(login):
    login.run("hpcinstall probe; hpcinstall site init >site.yaml")
    checked = login.json("hpcinstall site check site.yaml --build")
    assert checked["findings"] == []
    assert {build["nodes"]: (build["state"], build["gpu_archs"]) for build in checked["builds"]} == {
        "cpu01": ("installed", []),
        "a100-01": ("installed", ["80"]),
        "v100-01": ("installed", ["70"]),
        "h100-01": ("installed", ["90"]),
    }
    here = login.folder
    more = f"""format: 1
prefix: {here}/sw/{{name}}
module_dir: {here}/mods
prologue: export MARK=seen
network: {{proxy: "http://127.0.0.1:9"}}
blocks:
  directives: "#SBATCH --comment=site"
  after_install: echo $MARK $https_proxy {{{{ name }}}} >{{{{ prefix }}}}/mark
"""
    modulefile = f'setenv("HPCINSTALL_SITE", "{here}/site.yaml:{here}/more.yaml")'
    write_files(here, {"more.yaml": more, "modules/hpcinstall/1.lua": modulefile})
    line = "rm -r .cache; module use modules; module load hpcinstall; hpcinstall install $PROJECTS/four-libraries"
    result = login.json(line)
    assert (result["state"], result["gpu_archs"], result["findings"]) == ("installed", ["70", "80"], [])
    assert result["modulefile"].startswith(f"{login.folder}/mods/")
    assert login.run("cat sw/*/mark").stdout == "seen http://127.0.0.1:9 solver\n"


def test_modules_are_chosen_where_none_is_loaded_and_a_rebuild_keeps_them(login):
    line = "hpcinstall install $PROJECTS/four-libraries -p gpu --with cuda,nccl,cudnn,lapack --prefix out"
    said = login.run(line).stdout
    assert "chosen: module load cuda/12.4 cudnn/8.9.7 openblas/0.3.34 nccl/2.26.2\n" in said
    assert gpu_code(login.folder / "out/bin/solver") == {"sm_70.cubin", "sm_80.cubin"}
    assert login.run("env -i out/bin/solver").stdout.startswith("nccl 22602 cudnn 8907 solution 3 5")
    assert login.json(f"hpcinstall rebuild solver --prefix {login.folder}/out")["state"] == "installed"


def test_what_does_not_fit_the_cluster_is_named_by_its_line(login):
    lines = [
        "format: 1",
        "gpu_job: {partition: hoper}",
        "modules: {base: [nowhere]}",
        "nodes: [{gres: a100, gpu_arch: 90}]",
        f"components: [{{name: nccl, root: {cached('stack/sw/cudnn/8.9.7')}}}]",
    ]
    write_files(login.folder, {"site.yaml": "\n".join(lines)})
    login.run("hpcinstall probe -p gpu; hpcinstall site check site.yaml --schema-only")
    findings = login.json("hpcinstall site check site.yaml", 1)["findings"]
    assert set(ids(findings)) == {"config-mismatch"}
    assert sorted(finding["message"].split(", ")[1].split(": ")[:2] for finding in findings) == [
        ["line 2", "gpu_job.partition"],
        ["line 3", "modules.base"],
        ["line 4", "nodes[0].gpu_arch"],
        ["line 5", "components[0].root"],
    ]
    write_files(login.folder, {"site.yaml": "format: 1\ngpu_job: {partition: hopper, exact_cpus: 64}"})
    assert "Slurm would not run the job" in login.run("hpcinstall site check site.yaml", 1).stderr


def test_a_trial_build_that_fails_is_kept_and_a_user_is_told_whom_to_ask(login):
    write_files(login.folder, {"site.yaml": "format: 1\nhelp: the desk\nblocks: {before_build: 'false'}"})
    [build] = login.json("hpcinstall site check site.yaml --build -p cpu", 1)["builds"]
    assert (build["state"], login.json(f"hpcinstall status {build['plan_dir']}", 1)["state"]) == ("failed", "failed")
    assert "for help: the desk" in login.run(f"hpcinstall status {build['plan_dir']}", 1).stderr
