import os

import pytest

from hpcinstall.components.abilities import ask_abilities
from hpcinstall.components.providers import Surroundings
from hpcinstall.components.stack import find_stack
from tests.support.sites import CUDA, compiler_script

REFUSAL = "#if __GNUC__ > 8\n\n#error -- unsupported GNU version!\n#endif\n"
OLD_HELP = """#!/bin/sh
[ "$1" = --help ] || exit 1
echo "--std c++03|c++11|c++14\n  Allowed values for this option:  'c++03','c++11','c++14'.\n"
echo "--gpu-code, such as 'sm_99'\n  Allowed values for this option:  'compute_30','sm_75',\n  'sm_30'.\n"
"""


def abilities(site, years=()):
    return ask_abilities(site.stack(), years, site.surroundings())


@pytest.mark.tools
def test_the_real_toolkit_cudnn_nccl_and_gcc_answer(stack):
    roots = {
        "CUDA_HOME": "cuda/12.4",
        "CUDNN_HOME": "cudnn/8.9.7",
        "NCCL_HOME": "nccl/2.26.2",
        "MPI_HOME": "openmpi/5.0.11",
    }
    around = Surroundings({"PATH": os.defpath, **{name: f"{stack}/{folder}" for name, folder in roots.items()}})
    found = find_stack(around)
    said = ask_abilities(found, [17], around)
    assert (said.gpu_archs[0], said.gpu_archs[-1], max(said.cuda_standards)) == ("50", "90", 20)
    assert (said.newest_hosts, said.cxx_standards) == ({"GCC": 13, "Clang": 17, "ICX": 0}, {17: "final"})
    traits = [found.components[name].traits for name in ("cudnn", "nccl", "mpi")]
    assert traits == [{"built_for_cuda": "12.2"}, {"built_for_cuda": "12.8"}, {"gpu_aware": "CUDA"}]


def test_an_nvcc_from_before_list_gpu_code(site):
    site.module("cuda/10", {**CUDA, "bin/nvcc": OLD_HELP}, PATH="bin")
    assert (abilities(site).gpu_archs, abilities(site).cuda_standards) == (("30", "75"), (3, 11, 14))


@pytest.mark.parametrize(
    ("header", "newest"),
    [
        (REFUSAL, {"GCC": 8}),
        (REFUSAL.replace("#error", "//#error"), {}),
        (REFUSAL.replace("> 8", "> 5 || (__GNUC__ == 5 && __GNUC_MINOR__ > 3)"), {"GCC": 5}),
    ],
)
def test_host_config_as_a_site_may_have_edited_it(site, header, newest):
    site.module("cuda/10", {**CUDA, "include/crt/host_config.h": header}, PATH="bin")
    assert abilities(site).newest_hosts == newest


def test_a_compiler_is_asked_for_the_standard_and_for_its_draft(site):
    script = '#!/bin/sh\ncase $1 in -std=c++17 | -std=c++2a | -E) echo "#define __cplusplus 1";; *) exit 1;; esac'
    prefix = site.module("gcc/8", {"bin/g++": script}, PATH="bin")
    assert abilities(site, [17, 20, 23]).cxx_standards == {17: "final", 20: "draft", 23: "refused"}
    site.files(prefix, {"bin/g++": compiler_script("it says this to everything")})
    assert abilities(site, [17]).cxx_standards == {}


@pytest.mark.parametrize(
    ("variables", "host"),
    [
        ({}, "g++"),
        ({"CXX": "icpx"}, "g++"),
        ({"CUDAHOSTCXX": "old"}, "old"),
        ({"NVCC_APPEND_FLAGS": "-O2 -ccbin old"}, "old"),
    ],
)
def test_which_compiler_nvcc_will_call(site, variables, host):
    says = {"g++": "g++ (GCC) 14.1", "old": "g++ (GCC) 11.1", "icpx": "Intel(R) oneAPI 2024.1"}
    site.module(
        "gcc/14", {f"bin/{name}": compiler_script(text) for name, text in says.items() if name != "icpx"}, PATH="bin"
    )
    site.env["PATH"] += ":" + site.files("intel", {"bin/icpx": compiler_script(says["icpx"])}) + "/bin"
    site.module("cuda/12", CUDA, PATH="bin")
    site.env.update(variables)
    assert os.path.basename(site.variables()["CUDAHOSTCXX"]) == host


def test_files_and_not_names_show_a_libtorch_and_a_newer_driver(site):
    site.module("cuda/12.4", CUDA, PATH="bin")
    own = site.files("own", {"share/cmake/Torch/TorchConfig.cmake": "", "compat/libcuda.so.1": ""})
    other = site.files("envs/pytorch", {"compat/libstdc++.so.6": ""})

    def asked(prefix):
        site.env.update(CMAKE_PREFIX_PATH=prefix, LD_LIBRARY_PATH=f"{prefix}/compat")
        said = ask_abilities(site.stack(), [], site.surroundings())
        return said.libtorch_prefixes, said.has_compat_driver

    assert (asked(own), asked(other)) == (((own,), True), ((), False))
