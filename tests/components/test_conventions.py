"""One rule of some site's layout in each test. The files are stand-ins."""

import os
from dataclasses import replace

import pytest

from hpcinstall.components.catalog import CatalogEntry, Flavour, catalog
from hpcinstall.components.torch import find_torch
from hpcinstall.modules.model import LoadedModule
from tests.support.samples import write_files
from tests.support.sites import CUDA, CUDNN, NCCL, OPENBLAS, compiler_script, empty

OPEN_MPI = {"include/mpi.h": "#define OMPI_MAJOR_VERSION 4", "lib/libmpi.so": "", "bin/mpicc": ""}
ROCM = {
    **empty("bin/hipcc", "include/hip/hip_runtime.h", "lib/libamdhip64.so", "lib/librccl.so", "lib/librocblas.so"),
    ".info/version": "6.2.4-139\n",
    "lib/llvm/bin/clang++": compiler_script("AMD clang version 18.0.0"),
    "include/rccl/rccl.h": NCCL["include/nccl.h"],
}
GXX = compiler_script("g++ (GCC) 12.3.0")


def inside(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def cray(site):
    wrappers = site.module("craype/2.7", dict.fromkeys(["bin/cc", "bin/CC", "bin/ftn"], GXX), "sticky", PATH="bin")
    site.module("gcc-native/12.3", {"bin/g++": GXX, "bin/gcc": GXX}, PATH="bin")
    files = inside("ofi/gnu/12.3", empty("include/mpi.h", "lib/libmpi_gnu_123.so", "bin/mpicc"))
    site.module("cray-mpich/8.1", {**files, "gtl/lib/libmpi_gtl_cuda.so": ""}, MPICH_DIR="ofi/gnu/12.3")
    return wrappers


def test_crays_wrappers_beat_a_compiler_module_and_drive_mpi(site):
    wrappers = cray(site)
    assert (site.variables()["CC"], site.variables()["CXX"]) == (f"{wrappers}/bin/cc", f"{wrappers}/bin/CC")
    mpi = site.find("mpi")
    assert (mpi.vendor, mpi.traits, mpi.programs["c"]) == ("Cray MPICH", {"gpu_aware": "CUDA"}, f"{wrappers}/bin/cc")


def test_a_compiler_module_beats_a_later_one_that_merely_holds_a_compiler(site):
    site.module("gcc/12", {"bin/g++": GXX}, PATH="bin")
    site.module("rocm/6.2", ROCM, PATH="lib/llvm/bin")
    assert site.find("cxx").module == "gcc/12"


def test_rocm_with_rccl_is_neither_nccl_nor_lapack(site):
    prefix = site.module("rocm/6.2", ROCM, PATH="bin")
    found = site.stack().components
    assert {name: c.version for name, c in found.items()} == {"rocm": "6.2.4", "rccl": "2.8.4"}
    assert found["rccl"].include_dirs == (f"{prefix}/include",)
    expected = {"ROCM_PATH": prefix, "HIPCXX": f"{prefix}/lib/llvm/bin/clang++", "RCCL_ROOT": prefix}
    assert expected.items() <= site.variables().items()


def test_old_rocm_has_hip_in_a_prefix_of_its_own(site):
    files = {".info/version": "4.5.0-56", **inside("hip", empty("include/hip/hip_runtime.h", "lib/libamdhip64.so"))}
    prefix = site.module("rocm/4.5", files, HIP_PATH="hip")
    assert (site.find("rocm").root, site.find("rocm").version) == (prefix, "4.5.0")


@pytest.mark.parametrize(
    ("files", "aware"),
    [
        ({"include/openmpi/mpiext/mpiext_cuda_c.h": "#define MPIX_CUDA_AWARE_SUPPORT 1"}, "CUDA"),
        ({"include/openmpi/mpiext/mpiext_cuda_c.h": "#define MPIX_CUDA_AWARE_SUPPORT 0"}, "no"),
        ({"include/openmpi/mpiext/mpiext_rocm_c.h": "#define MPIX_ROCM_AWARE_SUPPORT 1"}, "ROCm"),
        ({"include/mpi.h": '#define MPICH_VERSION "4.2"', "lib/libmpi.so": "\0libcudart.so.12\0"}, "CUDA"),
        ({"include/mpi.h": '#define MPICH_VERSION "4.2"', "lib/libmpi.so": "\0libc.so.6\0"}, "no"),
        ({"include/mpi.h": '#define I_MPI_VERSION "2021.9"'}, None),
    ],
)
def test_whether_an_mpi_can_send_from_a_gpu(site, files, aware):
    site.module("mpi/1", {**OPEN_MPI, **files}, PATH="bin")
    assert site.find("mpi").traits.get("gpu_aware") == aware


def test_an_mpi_behind_a_lone_wrapper(site):
    real = site.files("hpcx/ompi", OPEN_MPI)
    site.module("nvhpc/24", {"bin/mpicc": f"#!/bin/sh\necho nvc -I{real}/include -L{real}/lib -lmpi"}, PATH="bin")
    assert (site.find("mpi").root, site.find("mpi").module) == (real, "nvhpc/24")


def test_intel_mpi_gets_the_wrapper_for_intels_fortran(site):
    site.module("intel/2024", {"bin/ifx": compiler_script("ifx (IFX) 2024.1.0")}, PATH="bin")
    files = empty("lib/release/libmpi.so", "bin/mpif90", "bin/mpiifx", "include/mpi.h")
    prefix = site.module("impi/2021", files, PATH="bin")
    assert site.find("mpi").programs == {"fortran": f"{prefix}/bin/mpiifx"}


def test_the_hpc_sdk_with_only_its_compilers_on_path(site):
    files = {
        "compilers/bin/nvcc": compiler_script("Cuda compilation tools, release 12.4, V12.4.131"),
        **inside("cuda/12.4", CUDA),
        **inside("cuda/11.8", CUDA),
        **inside("math_libs/12.4", empty("lib64/libcublas.so", "include/cublas_v2.h")),
        **inside("comm_libs/12.4/nccl", NCCL),
    }
    prefix = site.module("nvhpc/24.5", files, PATH="compilers/bin")
    variables = site.variables()
    assert variables["CUDA_HOME"] == f"{prefix}/cuda/12.4"
    assert f"-e NCCL_ROOT={prefix}/comm_libs/12.4/nccl" in site.stack().searches["nccl"].near_misses[0]
    for name, folder in [("CMAKE_PREFIX_PATH", ""), ("LIBRARY_PATH", "/lib64"), ("CPATH", "/include")]:
        assert f"{prefix}/math_libs/12.4{folder}" in variables[name].split(":")


@pytest.mark.parametrize("folder", ["cuda", "usr"])
def test_cudnn_as_it_was_unpacked(site, folder):
    prefix = site.module("libs/cudnn/7.6", inside(folder, CUDNN), CUDNN_HOME=".")
    assert site.find("cudnn").root == f"{prefix}/{folder}"


@pytest.mark.parametrize("value", ["-L{}/lib -lopenblas", "{}/lib/libopenblas.so"])
def test_a_module_that_gives_a_flag_or_a_file(site, value):
    prefix = site.files("openblas", OPENBLAS)
    site.modules.append(LoadedModule("maths/1", gave={"LINK_LAPACK": (value.format(prefix),)}))
    assert site.find("lapack").root == prefix


@pytest.mark.parametrize(
    ("name", "library", "built_for"),
    [
        ("nccl/2.8-cuda11.2", "\x002.8.4+cuda12.8\0", "12.8"),
        ("nccl/cuda-11.2_2.8.4", "", "11.2"),
        ("nccl/2.8.4-CUDA-12", "", "12"),
        ("nccl-cuda/2.8.4", "", None),
    ],
)
def test_the_cuda_that_a_library_is_for_is_read_from_it_before_its_name(site, name, library, built_for):
    site.module(name, {**NCCL, "lib/libnccl.so": library}, NCCL_HOME=".")
    assert site.find("nccl").traits.get("built_for_cuda") == built_for


def test_hdf5_and_fftw(site):
    headers = {"hdf5.h": "", "H5public.h": "#define H5_VERS_MAJOR 1\n#define H5_VERS_MINOR 14"}
    headers["H5pubconf.h"] = "#define H5_HAVE_PARALLEL 1"
    hdf5 = site.module("phdf5/1", {**inside("include", headers), "lib/libhdf5.so": ""}, TACC_HDF5_DIR=".")
    files = {**empty("include/fftw3.h", "lib/libfftw3.so.3.6.10"), "lib/pkgconfig/fftw3.pc": "Version: 3.3.10"}
    fftw = site.module("cray-fftw/3", files, FFTW_DIR="lib")
    assert (site.find("hdf5").version, site.find("hdf5").traits) == ("1.14", {"parallel": "yes"})
    assert site.find("fftw").version == "3.3.10"
    assert (site.variables()["HDF5_ROOT"], site.variables()["FFTW_ROOT"]) == (hdf5, fftw)


def test_the_systems_hdf5_is_left_to_the_build(site):
    site.files("usr/lib/x86_64-linux-gnu/hdf5/serial", empty("include/hdf5.h", "lib/libhdf5.so"))
    assert site.find("hdf5").origin == "system"
    assert site.variables() == {}


def test_a_new_library_is_one_row(site, monkeypatch):
    monkeypatch.setitem(
        catalog(), "gsl", CatalogEntry("GSL", ("gsl",), flavours=(Flavour("gsl", header="gsl/gsl_sf.h"),))
    )
    prefix = site.module("gsl/2", empty("include/gsl/gsl_sf.h", "lib/libgsl.so"), LD_LIBRARY_PATH="lib")
    assert (site.variables()["GSL_ROOT"], site.variables()["CPATH"]) == (prefix, f"{prefix}/include")


@pytest.mark.parametrize(
    "folders", [{"PATH": "bin"}, {"FOO_ROOT": "."}, {"CPATH": "include"}, {"FOO_DIR": "lib64/cmake/foo"}]
)
def test_any_other_module_reaches_the_prefix_path_and_the_rpath(site, folders):
    prefix = site.module("foo/1", empty("bin/foo", "include/foo.h", "lib64/libfoo.so"), **folders)
    assert (site.variables()["CMAKE_PREFIX_PATH"], site.variables()["LD_RUN_PATH"]) == (prefix, f"{prefix}/lib64")


WHEEL = inside("lib/python3.11/site-packages/nvidia/nccl", {"include/nccl.h": "", "lib/libnccl.so.2": ""})


def test_modules_then_variables_then_the_venv_then_conda_then_the_system(site):
    site.files("usr", NCCL)
    site.env["CONDA_PREFIX"] = site.files("conda", {**NCCL, "bin/python": ""})
    site.env["VIRTUAL_ENV"] = site.files("venv", WHEEL)
    site.env["PATH"] = f"{site.root}/venv/bin:{site.root}/conda/bin"
    site.env["MY_NCCL"] = site.files("mine", NCCL)
    site.module("nccl/2", NCCL, CPATH="include")
    stack = site.stack()
    order = [
        (c.origin, os.path.relpath(c.root, site.root)[:4])
        for c in (stack.components["nccl"], *stack.passed_over("nccl"))
    ]
    assert order == [
        ("module", "nccl"),
        ("environment", "mine"),
        ("python", "venv"),
        ("python", "cond"),
        ("system", "usr"),
    ]


def test_a_wheels_library_is_at_hand_and_gets_the_name_that_linkers_seek(site):
    site.env["VIRTUAL_ENV"] = site.files("venv", WHEEL)
    assert (site.find("nccl").requested, list(site.find("nccl").missing_links)) == (False, ["libnccl.so"])


def test_a_prefix_path_that_is_given_beats_a_module_and_asks_for_nothing(site):
    site.module("nccl/2", NCCL, CPATH="include")
    found = site.find("nccl", CMAKE_PREFIX_PATH="/nowhere;" + site.files("given", NCCL))
    assert (found.root, found.requested) == (str(site.root / "given"), False)


def test_condas_cuda_gets_a_folder_in_nvidias_layout(site):
    target = f"targets/{os.uname().machine}-linux"
    files = {"bin/nvcc": "", "include/cub/cub.cuh": "", "lib/libcudart.so": "", "lib/libstdc++.so.6": ""}
    files.update(inside(target, {"include/cuda_runtime_api.h": "", "lib/libcudart.so": ""}))
    prefix = site.env["CONDA_PREFIX"] = site.files("conda", files)
    cuda = site.find("cuda")
    assert (cuda.root, cuda.library_dirs) == (prefix, (f"{prefix}/{target}/lib",))
    assert cuda.usual_layout["include"] == f"{prefix}/{target}/include"
    assert site.variables()["CUDA_HOME"].endswith("/cuda")
    assert site.variables()["CUDAToolkit_ROOT"] == prefix


def test_a_miss_says_where_it_looked_and_what_was_nearly_there(site):
    prefix = site.module("runtime/1", empty("lib/libnccl.so.2", "lib/libcudart.so.11"), LD_LIBRARY_PATH="lib")
    searches = site.stack().searches
    assert searches["nccl"].looked_in == (prefix, f"{site.root}/usr/local", f"{site.root}/usr")
    assert searches["nccl"].near_misses == (f"{prefix}/lib/libnccl.so.2 has no nccl.h to go with it",)
    assert searches["cuda"].near_misses == (f"{prefix} has libcudart, but no bin/nvcc or cuda_runtime_api.h",)


@pytest.mark.parametrize(
    ("text", "cuda"),
    [
        ("cuda = '11.7'\nhip = None", "11.7"),
        ("cuda: Optional[str] = '12.4'", "12.4"),
        ("cuda: Optional[str] = None", None),
    ],
)
def test_torch_is_read_and_not_imported(site, text, cuda):
    files = {"version.py": f"__version__ = '2.0.1'\n{text}", "__init__.py": "raise SystemExit"}
    site.env["VIRTUAL_ENV"] = site.files("venv", inside("lib/python3.11/site-packages/torch", files))
    torch = find_torch(site.surroundings())
    assert (torch.version, torch.cuda, torch.hip) == ("2.0.1", cuda, None)


def test_torch_where_only_python_knows(site):
    write_files(
        site.root, {"user/torch/version.py": "cuda = '12.1'", "bin/python3": compiler_script(site.root / "user")}
    )
    assert find_torch(site.surroundings()) is None
    assert find_torch(replace(site.surroundings(), env={"PATH": f"{site.root}/bin"})).cuda == "12.1"
