"""Find a CUDA toolkit: nvcc, the runtime library and its headers, under one root."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from hpcinstall.components.catalog import CatalogEntry
from hpcinstall.components.libraries import header_version
from hpcinstall.components.model import Component
from hpcinstall.components.providers import Provider, Surroundings
from hpcinstall.files import read_text
from hpcinstall.process import run


def find_cuda(entry: CatalogEntry, around: Surroundings) -> Component | None:
    for provider in around.providers(entry):
        for root in _possible_roots(provider, around):
            if toolkit := _describe(root, provider, around):
                return toolkit
    return None


def _possible_roots(provider: Provider, around: Surroundings) -> Iterator[str]:
    compilers = {prefix: around.disk.find([f"{prefix}/bin"], "nvcc") for prefix in provider.prefixes}
    for prefix, nvcc in compilers.items():
        if nvcc:
            # nvcc finds its own parts from where it really is. Otherwise the site's spelling is kept,
            # since a link such as /sw may lead to another place on the nodes.
            real_root = os.path.dirname(os.path.dirname(os.path.realpath(nvcc)))
            if real_root != os.path.realpath(prefix):
                yield real_root
            yield prefix
    for nvcc in filter(None, compilers.values()):
        # What is left is a wrapper script. The real nvcc behind it says where it is.
        said = run([nvcc, "--dryrun", "-E", "-x", "cu", os.devnull], around.env).stderr
        if here := re.search(r"^#\$ _HERE_=(.+)$", said, re.MULTILINE):
            yield os.path.dirname(os.path.normpath(here[1]))


def _describe(root: str, provider: Provider, around: Surroundings) -> Component | None:
    disk = around.disk
    nvcc = disk.find([f"{root}/bin"], "nvcc")
    header = disk.find(disk.include_dirs(root), "cuda_runtime_api.h")
    runtime = next(filter(None, (disk.find_library(folder, "cudart") for folder in disk.library_dirs(root))), None)
    if not (nvcc and header and runtime):
        return None
    number = header_version(read_text(header), ["CUDART_VERSION"])
    # The HPC SDK keeps cuBLAS and its kin in math_libs/12.6, beside cuda/12.6.
    math_libs = os.path.normpath(f"{root}/../../math_libs/{os.path.basename(root)}")
    library_dir = os.path.dirname(runtime)
    return provider.component(
        version=f"{int(number) // 1000}.{int(number) % 1000 // 10}" if number else None,
        root=root,
        vendor=None,
        include_dirs=(os.path.dirname(header), *disk.include_dirs(math_libs)[:1]),
        library_dirs=(library_dir, *disk.library_dirs(math_libs)[:1]),
        libraries=(runtime,),
        programs={"nvcc": nvcc},
        stub_dirs=tuple(folder for folder in (f"{library_dir}/stubs", f"{root}/stubs/lib64") if disk.names(folder)),
    )
