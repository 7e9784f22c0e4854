"""Files made by real compilers, judged as a job judges them."""

import subprocess
from pathlib import Path

import pytest

from hpcinstall.planner.table import variable_table
from hpcinstall.verify.elf import read_elf
from hpcinstall.verify.staged import ExpectedResult, verify_staged
from tests.support.samples import PROJECTS, ids, write_files
from tests.support.shells import gpu_code

pytestmark = pytest.mark.tools


@pytest.fixture
def staged(tmp_path):
    (tmp_path / "stage/p").mkdir(parents=True)
    return tmp_path / "stage/p"


def verdict(staged, archs=(), required=(), **libraries):
    traces = {name: variable_table().traces[name] for name in required}
    findings = verify_staged(staged.parent, Path("/p"), ExpectedResult(archs, libraries, traces))
    return [(finding.id, finding.severity) for finding in findings]


def nvcc(stack, output, *codes):
    flags = [f"-gencode=arch=compute_{code.partition('_')[2]},code={code}" for code in codes]
    source = PROJECTS / "four-libraries/kernel.cu"
    subprocess.run(
        [stack / "cuda/12.4/bin/nvcc", "-shared", "-Xcompiler=-fPIC", *flags, source, "-o", output], check=True
    )


def library(path, *flags):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["gcc", "-shared", f"-Wl,-soname,{path.name},--no-as-needed", "-xc", "/dev/null", "-xnone", *flags]
    subprocess.run([*command, "-o", path], check=True)
    return path


def test_device_code(stack, staged):
    nvcc(stack, staged / "k.so", "sm_70", "sm_90a", "compute_80")
    elf = read_elf(staged / "k.so")
    read = {f"sm_{arch}.cubin" for arch in elf.machine_code} | {f"sm_{arch}.ptx" for arch in elf.ptx}
    assert read == gpu_code(staged / "k.so") == {"sm_70.cubin", "sm_90a.cubin", "sm_80.ptx"}
    assert verdict(staged, ["75", "90"]) == []
    assert verdict(staged, ["86"]) == [("wrong-gpu-arch", "warning")]  # PTX alone
    assert verdict(staged, ["60"]) == [("wrong-gpu-arch", "error")]
    assert verdict(staged, []) == [("no-gpu-detected", "error")]  # a CPU build that made GPU code


def test_the_planned_copy_must_be_the_one_loaded(staged, tmp_path):
    planned, other = (library(tmp_path / folder / "libnccl.so.2") for folder in ("planned", "other"))
    library(staged / "user.so", planned, f"-Wl,-rpath,{other.parent}")
    assert verdict(staged, nccl=str(other.parent)) == []
    assert verdict(staged, nccl=str(planned.parent)) == [("wrong-library", "error")]


def test_only_the_driver_may_be_absent(staged, tmp_path):
    library(staged / "a.so", library(tmp_path / "libcuda.so.1"))
    assert verdict(staged) == []
    library(staged / "b.so", library(tmp_path / "libgone.so.1"))
    assert verdict(staged) == [("unresolved-library", "error")]


def test_a_gpu_build_with_no_trace_of_cuda(staged, tmp_path):
    library(staged / "a.so")
    assert verdict(staged, ["90"], ["cuda"]) == [("feature-missing", "error")]
    library(staged / "b.so", library(tmp_path / "libcuda.so.1"))
    assert verdict(staged, ["90"], ["cuda"]) == [("not-checked", "note")]


@pytest.mark.parametrize(
    ("component", "code", "is_in"),
    [
        ("nccl", "int ncclAllReduce(void); int f(void) { return ncclAllReduce(); }", True),
        ("nccl", 'const char *to_open = "libnccl.so.2";', True),
        ("nccl", 'int nccl_built(void) { return 0; } const char *said = "ncclAllReduce needs NCCL";', False),
        ("lapack", "void dgesv_(void); void f(void) { dgesv_(); }", True),
        ("lapack", "int describe_(void) { return 0; }", False),
        ("mpi", "int MPI_Init(void); int f(void) { return MPI_Init(); }", True),
        ("cudnn", "int cudnnCreate(void); int f(void) { return cudnnCreate(); }", True),
    ],
)
@pytest.mark.parametrize("kind", ["so", "a"])
def test_a_component_must_be_in_the_result(staged, tmp_path, component, code, is_in, kind):
    write_files(tmp_path, {"f.c": code})
    link = (
        f"ar r {staged}/libf.a f.o" if kind == "a" else f"gcc -shared f.o -o {staged}/libf.so -Wl,-rpath,/sw/nccl/lib"
    )
    subprocess.run(f"gcc -fPIC -c f.c && {link}", shell=True, cwd=tmp_path, check=True, capture_output=True)
    assert (("feature-missing", "error") not in verdict(staged, required=[component])) == is_in


def test_what_is_not_checked_is_said(staged):
    write_files(staged.parent, {"p/lib/liba.a": "!<arch>\n", "p/broken": "\x7fELF", "etc/elsewhere": ""})
    findings = verify_staged(staged.parent, Path("/p"), ExpectedResult(["80"]))
    assert ids(findings) == ["outside-prefix", "not-checked", "not-checked"]
