"""--host: commands, what they send, and a connection that drops."""

import json
import re
import subprocess

import pytest

from tests.support.laptops import status_of
from tests.support.samples import ids, project, write_files
from tests.support.shells import cached, gpu_code, wait_for_result, wait_for_stage

pytestmark = pytest.mark.cluster
FAR = "hpcinstall --host far"
GIT = "git -c user.name=t -c user.email=t@example.org -c protocol.file.allow=always"


def waiting_project(laptop):
    """Its build goes on once the file `go` is there."""
    wait = f'add_custom_target(w ALL sh -c "until test -e {laptop.sshd.home}/go; do sleep 0.2; done" VERBATIM)'
    lines = ["cmake_minimum_required(VERSION 3.13)", "project(p NONE)", wait, "install(FILES a DESTINATION share)"]
    project(laptop.folder / "p", *lines, a="")


def test_the_whole_install_with_one_login_on_python_3_9(laptop, login, transport):
    far = f"{FAR} --remote-python {cached('tools/python3.9/bin/python')}"
    modules = "-m cuda -m nccl -m cudnn -m openblas"
    result = laptop.json(f"cp -r $PROJECTS/four-libraries mine; {far} install ./mine {modules} -p gpu --prefix :~/out")
    assert (result["state"], result["findings"], laptop.sshd.logins()) == ("installed", [], 1)
    assert gpu_code(login.folder / "out/bin/solver") == {"sm_70.cubin", "sm_80.cubin"}
    write_files(login.folder, {".bash_profile": login.setup + f"; cd {login.folder}"})
    for command, status in (
        (f"status {result['plan_dir']}", 0),
        (f"logs {result['plan_dir']}", 0),
        (f"verify out --gpu-arch 90 {modules} --json", 1),
        ("detect -m nccl -e 'A=a b; $(x) \"é\"' --json", 0),
        ("status nowhere", 1),
        ("plan", 2),
        ("site list --help", 0),
    ):
        here, there = laptop.run(f"{far} {command}", status), login.run(f"HOME=$PWD hpcinstall {command}", status)
        assert (here.stdout, here.stderr) == (there.stdout, there.stderr)


def test_a_checkout_is_sent_as_it_is_and_then_only_what_changed(laptop, transport):
    files = {"p/.gitignore": "*.o\n", "p/a.c": "1", "p/gone/x": "", "p/run": "#!/bin/sh\n", "lib/b c\n.h": "b"}
    write_files(laptop.folder, files)
    project(laptop.folder / "p", "project(p NONE)")
    laptop.run(
        f"(cd lib; git init; git add .; {GIT} commit -m.); cd p; git init; {GIT} submodule add ../lib; git add ."
    )
    write_files(laptop.folder, {"p/a.c": "edited", "p/a.o": "", "p/new.c": "", "p/lib/new.h": ""})
    laptop.run("ln -s a.c p/link; mkdir p/b; touch p/b/CMakeCache.txt")

    def send():
        done = laptop.run(f"{FAR} plan p --json")
        root = laptop.sshd.home / json.loads(done.stdout)["source"]["root"]
        there = {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}
        return root, there, re.search(r"sending p: (\d+) of", done.stderr)[1]

    root, there, _ = send()
    usual = {".gitignore", ".gitmodules", "CMakeLists.txt", "a.c", "link", "new.c", "run", "lib/b c\n.h", "lib/new.h"}
    assert there == {*usual, "gone/x"}
    assert ((root / "link").read_text(), (root / "run").stat().st_mode & 0o100) == ("edited", 0o100)
    untouched = (root / "run").stat().st_mtime_ns
    laptop.run(f"echo again >p/a.c; rm -r p/gone {root}/new.c")
    assert send() == (root, usual, "2")
    assert ((root / "a.c").read_text(), (root / "run").stat().st_mtime_ns) == ("again\n", untouched)
    assert (send()[2], (root / "gone").exists()) == ("0", False)


def test_archives_patches_configs_and_logs_are_sent(laptop):
    patch = "--- a/CMakeLists.txt\n+++ b/CMakeLists.txt\n@@ -1 +1 @@\n-project(p NONE)\n+project(patched NONE)\n"
    files = {"p/CMakeLists.txt": "project(p NONE)\n", "fix.patch": patch, "c/base.yaml": "format: 1\nname: ours"}
    files |= {"c/more/site.yaml": "format: 1\nextends: ../base.yaml", "log": "No space left on device\n"}
    write_files(laptop.folder, files)
    planned = laptop.json(f"tar czf p-1.2.tar.gz p; {FAR} plan p-1.2.tar.gz --patch fix.patch --site c/more/site.yaml")
    assert (planned["site"], planned["prefix"].endswith("/patched/1.2")) == ("ours", True)
    for line in (f"{FAR} explain log", f"cat log | {FAR} explain -"):
        assert ids(laptop.json(line, 1)["findings"]) == ["disk-full"]
    assert laptop.run(f"echo kept | ({FAR} list >/dev/null; cat)").stdout == "kept\n"
    laptop.run(f"cd p; git init; git add .; {GIT} commit -m.; git tag v1; rm CMakeLists.txt; {FAR} plan .@v1")
    assert len([path for path in laptop.json(f"{FAR} clean")["removed"] if "/sent/" in path]) == 4


def test_the_laptops_home_stands_for_the_clusters(laptop):
    line = f"HOME=/Users/me {FAR} --ssh-config .ssh/config plan :$PROJECTS/bare-lapack --prefix /Users/me/sw"
    assert laptop.json(line)["prefix"] == f"{laptop.sshd.home}/sw"
    someone_elses = line.replace("/Users/me", "/usr")
    assert laptop.json(someone_elses)["prefix"] == f"{laptop.sshd.home}/sw"


def test_submit_says_that_it_sends_no_edit(laptop):
    project(laptop.folder / "p", "project(p NONE)")
    assert "copy that was sent last" in laptop.run(f"{FAR} plan p --out plan >&2; {FAR} submit plan").stdout


def test_following_goes_on_when_sshd_is_killed_in_mid_build(laptop, transport):
    waiting_project(laptop)
    plan, pipe = laptop.sshd.home / "plan", subprocess.PIPE
    install = subprocess.Popen(laptop.argv(f"{FAR} install p --out plan --json"), stdout=pipe, stderr=pipe, text=True)
    job = wait_for_stage(plan, "build")["job_id"]
    logs = subprocess.Popen(laptop.argv(f"{FAR} logs plan -f"), stdout=pipe, stderr=pipe, text=True)
    first = logs.stdout.readline()
    laptop.sshd.stop()
    (laptop.sshd.home / "go").touch()
    wait_for_result(plan)
    laptop.sshd.start()
    printed, said = install.communicate(timeout=120)
    assert (install.returncode, json.loads(printed)["state"], json.loads(printed)["job_id"]) == (0, "installed", job)
    assert "was lost, and the job goes on" in said
    assert (first + logs.stdout.read(), logs.wait()) == ((plan / "build.log").read_text(), 0)


def test_where_it_cannot_get_in_again_it_says_the_command_that_goes_on(laptop, transport):
    waiting_project(laptop)
    line = laptop.argv(f"{FAR} install p --out plan --json")
    install = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    wait_for_stage(laptop.sshd.home / "plan", "build")
    laptop.sshd.start("AuthorizedKeysFile none")
    [finding] = json.loads(install.communicate(timeout=120)[0])["findings"]
    assert (install.returncode, finding["id"]) == (1, "connection-lost")
    laptop.sshd.start()
    (laptop.sshd.home / "go").touch()
    assert json.loads(laptop.run(finding["fix"]).stdout)["state"] == "installed"


def test_a_terminal_has_its_question_its_bar_ctrl_c_and_a_shell(laptop, transport):
    waiting_project(laptop)
    with (laptop.folder / "p/CMakeLists.txt").open("a") as file:
        file.write("\nfind_package(CUDAToolkit)")
    child = laptop.terminal(f"{FAR} install p --out plan -m cuda")
    child.expect(r"Which one will the software run on\?.*: ")
    child.sendline("hopper")
    child.expect("build.*━")
    child.sendintr()
    assert (status_of(child), "the job goes on" in child.before, "--host far" in child.before) == (130, True, True)
    assert laptop.json(f"{FAR} cancel plan")["state"] == "cancelled"
    child = laptop.terminal(f"{FAR} shell plan")
    child.expect(r"\$ ")
    child.sendline("sh -c 'echo begun$((1)); exec sleep 100'")
    child.expect("begun1")
    child.sendintr()
    child.expect(r"\$ ")
    child.sendline("echo $(hostname) $(stty size); exit 7")
    child.expect("h100-01 24 100")
    assert status_of(child) == 7


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_the_laptops_side_needs_no_unix_module(laptop, transport, platform):
    """A stand-in: this is Linux, with the platform's name changed and, for Windows, without the modules it lacks."""
    lacking = ["fcntl", "grp", "pwd", "resource", "termios", "pty", "tty", "pexpect"] * (platform == "win32")
    code = f"""import os, sys, click, shutil, subprocess, getpass, paramiko
shutil.which = lambda name, **_: name if os.path.isabs(name) else f"/usr/bin/{{name}}"
paramiko.agent.get_agent_connection = lambda: None
sys.modules.update(dict.fromkeys({lacking}))
del os.sched_getaffinity, os.statvfs{", os.fork, os.mkfifo, os.killpg, os.getuid" * bool(lacking)}
sys.platform = {platform!r}
from hpcinstall.cli import main
main()"""
    write_files(laptop.folder, {"other.py": code, "site.yaml": "format: 1"})
    far = "USER=me python other.py --host far --ssh-config .ssh/config"
    line = f"cp -r $PROJECTS/saxpy .; {far} plan saxpy -p hopper --with cuda --site site.yaml"
    assert laptop.json(line)["features"] == ["cuda"]
