"""The files here are stand-ins: only their names and version macros count."""

import pytest

from tests.support.samples import ids
from tests.support.sites import CUDA, CUDNN, NCCL, OPENBLAS, compiler_script


@pytest.mark.parametrize(
    "folders",
    [{"LD_LIBRARY_PATH": "lib"}, {"CPATH": "include"}, {"EBROOTNCCL": "."}, {"PKG_CONFIG_PATH": "lib/pkgconfig/"}],
)
def test_any_one_variable_leads_to_the_files(site, folders):
    prefix = site.module("nccl/cuda-11.2_2.8", NCCL, **folders)
    found = site.find("nccl")
    assert (found.root, found.version, found.module) == (prefix, "2.8.4", "nccl/cuda-11.2_2.8")
    assert (found.include_dirs, found.libraries) == ((f"{prefix}/include",), (f"{prefix}/lib/libnccl.so",))


@pytest.mark.parametrize("lacking", NCCL)
def test_a_name_is_no_evidence(site, lacking):
    site.module("nccl/2", {name: text for name, text in NCCL.items() if name != lacking}, NCCL_HOME=".")
    assert site.find("nccl") is None


def test_header_and_library_are_never_from_two_providers(site):
    site.module("headers/1", {"include/nccl.h": ""}, CPATH="include")
    site.module("libraries/1", {"lib/libnccl.so": ""}, LD_LIBRARY_PATH="lib")
    assert site.find("nccl") is None


def test_a_dangling_link_is_no_library(site, tmp_path):
    site.module("nccl/2", {"include/nccl.h": "", "lib/readme": ""}, NCCL_HOME=".")
    (tmp_path / "nccl/2/lib/libnccl.so").symlink_to("gone")
    assert site.find("nccl") is None


def test_order_of_providers(site):
    site.files("usr", NCCL)
    assert site.find("nccl").origin == "system"
    site.env["NCCL_ROOT"] = site.files("mine", NCCL)
    assert (site.find("nccl").origin, site.find("nccl").requested) == ("environment", False)
    site.module("nccl/2", NCCL, LIBRARY_PATH="lib")
    assert site.find("nccl").origin == "module"
    given = site.find("nccl", NCCL_LIBRARY=site.files("given", NCCL) + "/lib/libnccl.so")
    assert (given.root, given.requested) == (str(site.root / "given"), True)


def test_a_module_does_not_own_the_system_folder_that_it_adds(site):
    site.files("usr", OPENBLAS)
    site.module("tool/1", {}, LD_LIBRARY_PATH="../../usr/lib")
    assert site.find("lapack").origin == "system"


def test_cudnn_module_beats_the_copy_in_a_later_toolkit(site):
    site.module("cudnn/7", CUDNN, LD_LIBRARY_PATH="lib64")
    site.module("cuda/12.4", {**CUDA, **CUDNN}, PATH="bin")
    assert (site.find("cudnn").module, site.find("cudnn").version) == ("cudnn/7", "7.6.5")


def test_a_lone_versioned_library_gets_a_link(site):
    prefix = site.module("nccl/2", {"include/nccl.h": "", "lib/libnccl.so.2": ""}, NCCL_HOME=".")
    assert site.find("nccl").missing_links == {"libnccl.so": f"{prefix}/lib/libnccl.so.2"}


@pytest.mark.parametrize(
    ("library", "vendor"),
    [
        ("lib/libopenblas.so", "OpenBLAS"),
        ("lib64/libflexiblas.so", "FlexiBLAS"),
        ("lib/intel64/libmkl_rt.so", "MKL"),
        ("lib/libsci_gnu_82.so", "LibSci"),
    ],
)
def test_a_tuned_lapack_stands_in_for_the_plain_names(site, library, vendor):
    site.files("usr", {"lib/liblapack.so": "", **OPENBLAS})
    prefix = site.module("maths/1", {library: ""}, MATHS_DIR=".")
    found = site.find("lapack")
    assert (found.vendor, found.root) == (vendor, prefix)
    assert found.missing_links == dict.fromkeys(["libblas.so", "liblapack.so"], f"{prefix}/{library}")


def test_reference_lapack_takes_blas_from_another_module(site):
    blas = site.module("blas/3", {"lib/libblas.so": ""}, LD_LIBRARY_PATH="lib")
    lapack = site.module("lapack/3", {"lib/liblapack.so": ""}, LD_LIBRARY_PATH="lib")
    assert site.find("lapack").libraries == (f"{lapack}/lib/liblapack.so", f"{blas}/lib/libblas.so")


@pytest.mark.parametrize(
    ("header", "vendor", "version"),
    [
        (
            "#define OMPI_MAJOR_VERSION 4\n#define OMPI_MINOR_VERSION 1\n#define OMPI_RELEASE_VERSION 6",
            "Open MPI",
            "4.1.6",
        ),
        ('#define MPICH_VERSION "3.4a2"\n#define I_MPI_VERSION "2021.9.0"', "Intel MPI", "2021.9.0"),
        ('#define MPICH_VERSION "4.2.1"', "MPICH", "4.2.1"),
        ("", None, None),
    ],
)
def test_mpi_vendor_is_read_from_its_header(site, header, vendor, version):
    prefix = site.module("mpi/1", {"include/mpi.h": header, "lib/libmpi.so": "", "bin/mpicc": ""}, PATH="bin")
    found = site.find("mpi")
    assert (found.vendor, found.version, found.programs) == (vendor, version, {"c": f"{prefix}/bin/mpicc"})


def test_cuda_behind_a_wrapper_script(site):
    toolkit = site.files("toolkit", CUDA)
    site.module("cuda/12", {"bin/nvcc": f"#!/bin/sh\necho '#$ _HERE_={toolkit}/bin' >&2\n"}, PATH="bin")
    assert (site.find("cuda").root, site.find("cuda").version) == (toolkit, "12.4")


def test_cuda_with_its_maths_apart(site):
    maths = site.files("math_libs/12.4", {"lib64/libcublas.so": ""})
    prefix = site.module("cuda/12.4", {**CUDA, "lib64/stubs/libcuda.so": ""}, CUDA_HOME=".")
    assert site.find("cuda").library_dirs == (f"{prefix}/lib64", f"{maths}/lib64")
    assert site.find("cuda").stub_dirs == (f"{prefix}/lib64/stubs",)


def test_neither_stubs_nor_the_driver_are_runtime_dirs(site):
    prefix = site.module(
        "cuda/12", {**CUDA, "lib64/stubs/libcuda.so": ""}, LD_LIBRARY_PATH="lib64", LIBRARY_PATH="lib64/stubs"
    )
    site.module("driver/1", {"lib64/libcuda.so.1": ""}, LD_LIBRARY_PATH="lib64", LIBRARY_PATH="absent")
    assert site.stack().runtime_dirs == (f"{prefix}/lib64",)


def test_a_library_folder_that_a_module_only_names_is_a_runtime_dir(site):
    prefix = site.module("foo/1", {"lib/libfoo.so": ""}, TACC_FOO_LIB="lib")
    site.module("conda/1", {"lib/libstdc++.so.6": "", "bin/python": ""}, PATH="bin")
    assert site.stack().runtime_dirs == (f"{prefix}/lib",)


def test_a_modules_compiler_beats_the_systems_and_a_dependencys(site):
    site.env["PATH"] = site.files("usr", {"bin/gcc": compiler_script("gcc (GCC) 8.5.0")}) + "/bin"
    assert (site.find("c").origin, site.find("c").version) == ("system", "8.5.0")
    files = {
        "bin/gcc": compiler_script("gcc (Spack GCC 1.2) 13.3.0 Free Software Foundation"),
        "lib64/libstdc++.so.6": "",
    }
    prefix = site.module("GCCcore/13", files, "dependency", PATH="bin")
    site.module("LLVM/17", {"bin/clang": compiler_script("clang version 17.0.1")}, "dependency", PATH="bin")
    found = site.find("c")
    assert (found.module, found.vendor, found.version) == ("GCCcore/13", "GCC", "13.3.0")
    assert found.library_dirs == (f"{prefix}/lib64",)


def test_cc_wins_and_keeps_its_arguments(site):
    prefix = site.module(
        "gcc/13",
        {"bin/gcc": compiler_script("gcc 13.1"), "bin/mine": compiler_script("clang version 17.0")},
        PATH="bin",
    )
    site.env["CC"] = "mine -m64"
    assert site.find("c").programs == {"compiler": f"{prefix}/bin/mine", "arguments": "-m64"}
    assert site.stack().problems == ()


def test_fc_that_names_no_program_is_a_warning(site):
    site.env["FC"] = "ifort"
    assert site.find("fortran") is None
    assert ids(site.stack().problems) == ["bad-root-variable"]
