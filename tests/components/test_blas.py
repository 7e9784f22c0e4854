"""Stand-in files, named as each vendor names them."""

import os

import pytest

from tests.support.samples import compiler, plan, project
from tests.support.sites import OPENBLAS, empty

MKL = empty(*(f"lib/intel64/libmkl_{part}.so" for part in ("rt", "core", "sequential", "intel_lp64", "intel_ilp64")))
AOCL = empty(*(f"lib_{size}/lib{name}.so" for size in ("LP64", "ILP64") for name in ("blis", "blis-mt", "flame")))
NVPL = empty(
    *(
        f"lib/libnvpl_{part}_{size}_{threads}.so"
        for part in ("blas", "lapack")
        for size in ("lp64", "ilp64")
        for threads in ("seq", "gomp")
    )
)
NVHPC = empty(
    "bin/nvfortran", "lib/libnvf.so", *(f"lib/lib{n}{s}.so" for n in ("blas", "lapack") for s in ("", "_ilp64"))
)


def stems(line):
    return " ".join(os.path.basename(path).removeprefix("lib").removesuffix(".so") for path in line.split(";"))


@pytest.mark.parametrize(
    ("name", "files", "vendor", "bla_vendor", "lapack", "blas"),
    [
        ("maths", OPENBLAS, "OpenBLAS", "OpenBLAS", "openblas", "openblas"),
        ("maths", empty("lib64/libflexiblas.so"), "FlexiBLAS", "FlexiBLAS", "flexiblas", "flexiblas"),
        ("maths", MKL, "MKL", "Intel10_64_dyn", "mkl_rt", "mkl_rt"),
        ("maths", empty("lib/libsci_gnu_mp.so", "lib/libsci_gnu.so"), "LibSci", None, "sci_gnu", "sci_gnu"),
        ("aocl", AOCL, "AOCL", "AOCL_mt", "flame blis-mt", "blis-mt"),
        ("maths", empty("lib/libblis.so", "lib/libflame.so"), "BLIS", "FLAME", "flame blis", "blis"),
        ("maths", NVPL, "NVPL", "NVPL", "nvpl_lapack_lp64_gomp nvpl_blas_lp64_gomp", "nvpl_blas_lp64_gomp"),
        ("maths", NVHPC, "NVHPC", "NVHPC", "lapack blas nvf", "blas nvf"),
        ("maths", empty("lib/libarmpl_lp64.so"), "ArmPL", "Arm", "armpl_lp64", "armpl_lp64"),
        ("maths", empty("lib/liblapack.so", "lib/libblas.so"), "reference", "Generic", "lapack blas", "blas"),
    ],
)
def test_vendor_and_link_line(site, name, files, vendor, bla_vendor, lapack, blas):
    site.files("usr", {"lib/liblapack.so": "", **OPENBLAS})
    site.module(f"{name}/1", files, SOME_DIR=".")
    found, variables = site.find("lapack"), site.variables()
    assert (found.vendor, found.module, found.traits["integers"]) == (vendor, f"{name}/1", "LP64")
    assert variables.get("BLA_VENDOR") == bla_vendor
    assert (stems(variables["LAPACK_LIBRARIES"]), stems(variables["BLAS_LIBRARIES"])) == (lapack, blas)


@pytest.mark.parametrize(
    ("name", "files", "bla_vendor", "lapack"),
    [
        ("maths", MKL, "Intel10_64ilp_seq", "mkl_intel_ilp64 mkl_sequential mkl_core -lpthread -lm -ldl"),
        ("maths", NVPL, "NVPL", "nvpl_lapack_ilp64_gomp nvpl_blas_ilp64_gomp"),
        ("maths", NVHPC, "NVHPC", "lapack_ilp64 blas_ilp64 nvf"),
        ("maths", empty("lib/libflexiblas.so", "lib/libflexiblas64.so"), "FlexiBLAS", "flexiblas64"),
        ("maths", {**OPENBLAS, "lib/libopenblas64.so": ""}, "OpenBLAS", "openblas64"),
    ],
)
def test_the_same_module_serves_a_wish_for_64_bit_integers(site, name, files, bla_vendor, lapack):
    site.module(f"{name}/1", files, SOME_DIR=".")
    variables = site.variables(BLA_SIZEOF_INTEGER="8")
    assert (variables["BLA_VENDOR"], stems(variables["LAPACK_LIBRARIES"])) == (bla_vendor, lapack)


def test_amd_keeps_the_sizes_in_two_folders_with_the_same_names(site):
    prefix = site.module("aocl/4", AOCL, AOCL_ROOT=".")
    line = f"{prefix}/lib_ILP64/libflame.so;{prefix}/lib_ILP64/libblis-mt.so"
    assert site.variables(BLA_SIZEOF_INTEGER="8")["LAPACK_LIBRARIES"] == line
    assert "ILP64" not in site.variables()["LAPACK_LIBRARIES"]


@pytest.mark.parametrize(
    ("files", "integers"),
    [
        ({"lib/libopenblas.so": "", "include/openblas_config.h": "#define OPENBLAS_USE64BITINT \n"}, "ILP64"),
        ({"lib/libopenblas.so": "", "include/openblas_config.h": "#ifdef OPENBLAS_USE64BITINT\n"}, "LP64"),
        ({"lib/libblis.so": "", "include/blis/blis.h": "#if 64 == 64\n#define BLIS_BLAS_INT_TYPE_SIZE 64"}, "ILP64"),
        ({"lib/libblis.so": "", "include/blis/blis.h": "#if 32 == 64\n#define BLIS_BLAS_INT_TYPE_SIZE 64"}, "LP64"),
        ({"lib64/libopenblas64_.so": ""}, "ILP64"),
        ({"lib64/libopenblas.so": ""}, "LP64"),
    ],
)
def test_the_size_is_read_from_the_files(site, files, integers):
    site.module("ilp64-or-not/1", files, SOME_DIR=".")
    assert site.find("lapack").traits["integers"] == integers


def test_layers_from_two_modules_stand_in_for_the_plain_names(site):
    blis = site.module("amdblis/4", empty("lib/libblis.so"), LD_LIBRARY_PATH="lib")
    flame = site.module("amdlibflame/4", empty("lib/libflame.so"), LD_LIBRARY_PATH="lib")
    links = {"liblapack.so": f"{flame}/lib/libflame.so", "libblas.so": f"{blis}/lib/libblis.so"}
    assert (site.find("lapack").vendor, site.find("lapack").missing_links) == ("AOCL", links)


def test_blis_alone_is_never_passed_off_as_lapack(site):
    site.module("blis/1", empty("lib/libblis.so"), LD_LIBRARY_PATH="lib")
    assert "BLAS_LIBRARIES" in site.variables()
    assert "LAPACK_LIBRARIES" not in site.variables()


def test_the_users_vendor_chooses_among_the_modules(site):
    site.module("mkl/1", MKL, MKLROOT=".")
    site.module("openblas/1", OPENBLAS, LD_LIBRARY_PATH="lib")
    assert stems(site.variables()["BLAS_LIBRARIES"]) == "openblas"
    assert stems(site.variables(BLA_VENDOR="Intel10_64_dyn")["BLAS_LIBRARIES"]) == "mkl_rt"
    threaded = site.variables(BLA_VENDOR="Intel10_64lp")  # a link line that we leave to CMake
    assert ("BLAS_LIBRARIES" in threaded, "MKLROOT" in threaded) == (False, True)


def test_mkl_inside_its_suite_counts_only_for_a_module_that_is_named_for_it(site):
    inside = {f"mkl/2022.1/{name}": text for name, text in MKL.items()}
    site.module("intel-compilers/2022", inside, CMAKE_PREFIX_PATH=".")
    assert site.find("lapack") is None
    prefix = site.module("intel-mkl/2022", inside, CMAKE_PREFIX_PATH=".")
    assert site.find("lapack").root == f"{prefix}/mkl/2022.1"


@pytest.mark.parametrize(
    ("language", "vendor", "bla_vendor"),
    [("Fortran", "GCC", "Intel10_64lp"), ("Fortran", "Intel", "Intel10_64_dyn"), ("C", "GCC", "Intel10_64_dyn")],
)
def test_gfortran_needs_mkls_own_interface_for_it(site, language, vendor, bla_vendor):
    site.module("mkl/1", MKL, MKLROOT=".")
    source = project(site.root / "p", f"project(p {language})", "find_package(BLAS)")
    variables = plan(source, {"lapack": site.find("lapack"), "fortran": compiler(vendor)}).environment.variables
    assert (variables["BLA_VENDOR"], "BLAS_LIBRARIES" in variables) == (bla_vendor, bla_vendor.endswith("dyn"))


def test_a_module_that_puts_its_ilp64_folder_forward_means_it(site):
    site.module("aocl/4-ilp64", AOCL, AOCL_ROOT=".", LD_LIBRARY_PATH="lib_ILP64")
    assert "lib_ILP64" in site.variables()["BLAS_LIBRARIES"]
    assert "lib_LP64" in site.variables(BLA_SIZEOF_INTEGER="4")["BLAS_LIBRARIES"]


def test_a_32_bit_folder_is_passed_by(site):
    prefix = site.module("mkl/11", {**MKL, "lib/ia32/libmkl_rt.so": ""}, LD_LIBRARY_PATH="lib/ia32", MKLROOT=".")
    assert site.variables()["LD_RUN_PATH"] == f"{prefix}/lib/intel64"


@pytest.mark.parametrize(("reason", "vendor"), [("dependency", "OpenBLAS"), ("user", "BLIS")])
def test_a_blas_alone_yields_to_a_whole_one_unless_only_it_was_asked_for(site, reason, vendor):
    site.module("openblas/1", OPENBLAS, "dependency", LD_LIBRARY_PATH="lib")
    site.module("blis/1", empty("lib/libblis.so"), reason, LD_LIBRARY_PATH="lib")
    assert site.find("lapack").vendor == vendor
