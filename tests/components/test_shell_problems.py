"""Variables and conda environments that mislead a build. The files are stand-ins."""

import pytest

from hpcinstall.components.stack import find_stack
from tests.support.samples import verdicts
from tests.support.sites import CUDA, OPENBLAS, compiler_script

OTHER_CUDA = {**CUDA, "include/cuda_runtime_api.h": "#define CUDART_VERSION 11080"}
GCC = {"bin/g++": compiler_script("g++ (GCC) 13.2.0"), "lib64/libstdc++.so.6": "GLIBCXX_3.4.9 GLIBCXX_3.4.32"}


@pytest.fixture
def cuda(site):
    site.env["MODULEPATH"] = site.files("mods", {"cuda/12.4": "#%Module", "cuda/13.0.lua": ""})
    (site.root / "hollow").mkdir()
    return site.module("cuda/12.4", CUDA, PATH="bin")


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("mods/cuda/12.4", "a modulefile"),
        ("mods/cuda/13.0", "a module's name"),
        ("mods/cuda", "a folder of modulefiles"),
        ("cuda/12.4/bin/nvcc", "a file"),
        ("gone", "no directory"),
        ("hollow", "an empty directory"),
    ],
)
def test_a_root_variable_that_leads_nowhere(site, cuda, value, words):
    site.env["CUDA_TOOLKIT_ROOT_DIR"] = f"{site.root}/{value}"
    (problem,) = site.stack().problems
    assert (verdicts([problem]), problem.fix) == (["warning bad-root-variable"], "unset CUDA_TOOLKIT_ROOT_DIR")
    assert f"which is {words}" in problem.message
    assert site.variables()["CUDA_TOOLKIT_ROOT_DIR"] == cuda


@pytest.mark.parametrize(
    "variable", ["NCCL_ROOT", "CUDNN_ROOT_DIR", "MKLROOT", "OpenBLAS_HOME", "CUDACXX", "CXX", "NCCL_LIBRARY"]
)
def test_one_that_is_given_is_an_error(site, cuda, variable):
    assert verdicts(site.stack(**{variable: "/gone"}).problems) == ["error bad-root-variable"]


@pytest.mark.parametrize("value", ["{}", "{}/", "{}/.", "/gone:{}", ""])
def test_a_sound_root_variable(site, cuda, value):
    site.env.update(CUDA_HOME=value.format(cuda), CUDA_CACHE_PATH="/gone", MY_MPI_DIR="/gone")
    assert site.stack().problems == ()


def test_a_projects_own_variable_counts_if_it_reads_it(site):
    site.env["SOLVER_NCCL_HOME"] = "/gone"
    assert verdicts(find_stack(site.surroundings(), {"SOLVER_NCCL_HOME"}).problems) == ["warning bad-root-variable"]


def test_a_modules_own_slip_is_not_held_against_the_user(site):
    site.module("cuda/12.4", CUDA, PATH="bin", CUDA_PATH="gone")
    assert site.stack().problems == ()


@pytest.mark.parametrize(
    ("variable", "value", "fix"),
    [
        ("CUDA_HOME", "{}", "unset CUDA_HOME"),
        ("CUDACXX", "{}/bin/nvcc", "unset CUDACXX"),
        ("PATH", "{}/bin", "export PATH="),
    ],
)
def test_variables_that_name_different_toolkits(site, cuda, variable, value, fix):
    site.env[variable] = value.format(site.files("other", OTHER_CUDA))
    (problem,) = site.stack().problems
    assert verdicts([problem]) == ["warning cuda-version-mismatch"]
    assert f"{variable} leads to CUDA 11.8" in problem.message
    assert problem.fix.startswith(fix)


def test_two_names_for_one_toolkit(site, cuda):
    (site.root / "current").symlink_to(cuda)
    site.env.update(CUDA_HOME=f"{site.root}/current", CUDACXX="nvcc")
    assert site.stack().problems == ()


def test_a_toolkit_that_is_given_overrules_the_module_in_peace(site, cuda):
    assert site.stack(CUDA_HOME=site.files("other", OTHER_CUDA)).problems == ()


def test_the_systems_nvcc_behind_a_module_that_sets_no_path(site):
    site.env["PATH"] = site.files("usr/local", OTHER_CUDA) + "/bin"
    site.module("cuda/12.4", CUDA, CUDA_HOME=".")
    assert site.stack().problems == ()


def activate(site, files, **variables):
    prefix = site.env["CONDA_PREFIX"] = site.files("conda", {"bin/python": "#!", **files})
    site.env["PATH"] = f"{prefix}/bin:{site.env.get('PATH', '')}"
    site.env.update({name: f"{prefix}/{value}" for name, value in variables.items()})


@pytest.mark.parametrize(
    ("files", "variables", "found"),
    [
        ({}, {}, []),
        ({"bin/x86_64-conda-g++": GCC["bin/g++"]}, {}, []),
        ({"bin/x86_64-conda-g++": GCC["bin/g++"]}, {"CXX": "bin/x86_64-conda-g++"}, ["warning conda-shadowing"]),
        ({"bin/g++": GCC["bin/g++"]}, {}, ["warning conda-shadowing"]),
        ({"bin/ld": "#!"}, {}, ["warning conda-shadowing"]),
        ({"compiler_compat/ld": "#!"}, {}, []),
        ({"lib/libstdc++.so.6": "GLIBCXX_3.4.29"}, {"LD_LIBRARY_PATH": "lib"}, ["warning libstdcxx-too-old"]),
        ({"lib/libstdc++.so.6": "GLIBCXX_3.4.33"}, {"LD_LIBRARY_PATH": "lib"}, []),
        ({"lib/libstdc++.so.6": "GLIBCXX_3.4.29"}, {}, []),
    ],
)
def test_conda_in_front_of_a_compiler_module(site, files, variables, found):
    site.module("gcc/13", GCC, PATH="bin", LD_LIBRARY_PATH="lib64")
    activate(site, files, **variables)
    assert verdicts(site.stack().problems) == found


def test_condas_own_toolchain_with_no_compiler_module_is_sound(site):
    site.module("openblas/1", OPENBLAS, LD_LIBRARY_PATH="lib")
    activate(site, {**GCC, "bin/ld": "#!"}, CXX="bin/g++")
    assert (site.find("cxx").origin, site.stack().problems) == ("python", ())


def test_an_old_libstdcxx_that_comes_along_with_condas_blas(site):
    own = site.files("usr", {"lib/libstdc++.so.6": "GLIBCXX_3.4.30"}) + "/lib/libstdc++.so.6"
    script = f"#!/bin/sh\ncase $1 in -print-file*) echo {own};; --version) echo 'g++ (GCC) 12.2.0';; esac"
    site.env["PATH"] = site.files("usr", {"bin/g++": script}) + "/bin"
    activate(site, {**OPENBLAS, "lib/libstdc++.so.6": "GLIBCXX_3.4.26"})
    assert [(problem.id, problem.about) for problem in site.stack().problems] == [("libstdcxx-too-old", "lapack")]


def test_two_copies_of_one_version_are_only_a_note(site, cuda):
    site.env["CUDA_HOME"] = site.files("twin", CUDA)
    assert [problem.severity for problem in site.stack().problems] == ["note"]


@pytest.mark.parametrize(
    ("name", "reason", "fires"),
    [("openblas/0.2", "user", True), ("openblas/0.2", "dependency", False), ("blas-tester/1", "user", False)],
)
def test_a_module_whose_files_are_gone(site, name, reason, fires):
    site.files("usr", OPENBLAS)
    site.module(name, {}, reason, LD_LIBRARY_PATH="lib")
    assert verdicts(site.stack().problems) == ["error lapack-not-found"] * fires
    site.module("openblas/0.3", OPENBLAS, LD_LIBRARY_PATH="lib")
    assert site.stack().problems == ()
