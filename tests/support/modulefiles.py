"""Modules of stand-in files, for a real module system to load."""

from tests.support.samples import write_files
from tests.support.sites import CUDA, CUDNN, NCCL, OPENBLAS, compiler_script


def add_module(shell, name, files, *lines, tree="modules"):
    prefix = write_files(shell.folder / "sw" / tree / name, files)
    text = ["#%Module", f"prepend-path PATH {prefix}/bin", f"prepend-path LD_LIBRARY_PATH {prefix}/lib", *lines]
    write_files(shell.folder / tree, {name: "\n".join(text)})


def add_gcc(shell, name, version, *lines, **where):
    add_module(shell, name, {"bin/g++": compiler_script(f"g++ (GCC) {version}")}, *lines, **where)


def add_cuda(shell, name, version, *lines, **where):
    major, minor = map(int, version.split("."))
    files = {**CUDA, "include/cuda_runtime_api.h": f"#define CUDART_VERSION {1000 * major + 10 * minor}\n"}
    add_module(shell, name, files, *lines, **where)


def add_nccl(shell, name, cuda, *lines, **where):
    add_module(shell, name, {**NCCL, "lib/libnccl.so": f"2.8.4+cuda{cuda}"}, *lines, **where)


def add_cudnn(shell, name, *lines, **where):
    add_module(shell, name, CUDNN, *lines, **where)


def add_openblas(shell, name, *lines, **where):
    add_module(shell, name, OPENBLAS, *lines, **where)
