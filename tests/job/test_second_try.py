"""What makes a build quick, and the next one quicker."""

import re
import shutil

import pytest

from tests.support.pythons import use_new_venv
from tests.support.samples import EXAMPLE, project, write_files
from tests.support.shells import cached, wait_for_stage

pytestmark = pytest.mark.tools
INSTALL = "hpcinstall install p --local --out plan"


def test_each_build_system_is_told_how_many_compilers(plain_shell, tmp_path):
    ninja = "pool p\n  depth = 9\nrule r\n  command = tr '\\0' ' ' </proc/$$PPID/cmdline >$$PREFIX/ninja\nbuild x: r\n"
    write_files(tmp_path / "p", {"build.ninja": ninja})
    command = "ninja; echo $MAKEFLAGS $MAX_JOBS $CMAKE_BUILD_PARALLEL_LEVEL $(nproc) $NVCC_THREADS >$PREFIX/told"
    plain_shell.run(f"{INSTALL} --prefix out -c 1 --command '{command}'")
    assert (tmp_path / "out/told").read_text() == "-j1 1 1 1 1\n"
    assert " -j 1 " in (tmp_path / "out/ninja").read_text()


@pytest.mark.parametrize("system", ["cmake", "meson"])
def test_ccache_serves_another_configuration(plain_shell, tmp_path, system):
    meson = "project('p', 'c')\nexecutable('p', 'p.c', install: true)"
    lines = ["cmake_minimum_required(VERSION 3.14)", "project(p C)", "add_executable(p p.c)", "install(TARGETS p)"]
    project(tmp_path / "p", *lines, p_c="int main(void) {}", meson_build=meson)
    plain_shell.setup += f"\nPATH=$PATH:{cached('tools/ccache/bin')}"
    plain_shell.run(f"{INSTALL} --build-system {system} --prefix one; ccache --zero-stats")
    stats = plain_shell.run(f"{INSTALL} --build-system {system} --prefix two; ccache --print-stats").stdout
    assert re.search(r"(direct|preprocessed)_cache_hit\t[1-9]", stats)


def test_a_cancelled_build_goes_on_from_what_it_built(plain_shell, tmp_path):
    source = shutil.copytree(EXAMPLE, tmp_path / "p")
    wait = f"until test -e {tmp_path}/gate; do touch {tmp_path}/at; sleep 0.1; done"
    gate = f'add_custom_target(wait ALL COMMAND sh -c "{wait}" VERBATIM)'
    with (source / "CMakeLists.txt").open("a") as file:
        file.write(f"{gate}\nadd_dependencies(wait saxpy)\n")
    plain_shell.run(f"{INSTALL} --prefix out --detach")
    wait_for_stage(tmp_path / "plan", "build")
    assert plain_shell.json("until test -e at; do sleep 0.1; done; hpcinstall cancel plan")["state"] == "cancelled"
    plain_shell.run("touch gate; hpcinstall submit plan; hpcinstall status plan --wait")
    assert "Building" in (tmp_path / "plan/build.log.1").read_text()
    assert "Building" not in (tmp_path / "plan/build.log").read_text()


def test_an_edited_python_module_compiles_nothing(plain_shell, tmp_path):
    use_new_venv(plain_shell)
    setup = "from setuptools import *; setup(name='p', packages=['p'], ext_modules=[Extension('p.c', ['c.c'])])"
    write_files(tmp_path / "p", {"setup.py": setup, "p/__init__.py": "x = 1", "c.c": "int f(void) { return 0; }"})
    plain_shell.run(f"{INSTALL}; sleep 1; echo 'x = 2' >p/p/__init__.py; {INSTALL}")
    assert plain_shell.run("cd /; python -c 'import p; print(p.x)'").stdout == "2\n"
    assert ["-c c.c" in (tmp_path / f"plan/build.log{end}").read_text() for end in (".1", "")] == [True, False]


def test_no_token_is_written_down(module_shell, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "p")
    write_files(tmp_path, {"modules/m/1": "#%Module\nsetenv SITE_TOKEN [string reverse hsuh-hsuh]"})
    secrets = "HF_TOKEN=hush-hush https_proxy=http://me:hush-hush@127.0.0.1:1 SLURM_JWT=hush-hush CCACHE_REMOTE_STORAGE='http://127.0.0.1:1|bearer-token=hush-hush'"
    module_shell.run(f"export {secrets}; {INSTALL} -m m/1 --prefix out; hpcinstall explain plan --report")
    module_shell.run("grep -rl hush-hush .", status=1)
