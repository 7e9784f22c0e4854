"""Libraries and PyTorch, against the toolkit and against what the project links."""

from __future__ import annotations

from collections.abc import Iterator

from hpcinstall.components.catalog import catalog
from hpcinstall.components.model import Component, Problem, Swap, Torch
from hpcinstall.findings import Finding
from hpcinstall.planner.build import Build
from hpcinstall.planner.environment import uses_pythons_torch
from hpcinstall.versions import Version, dotted, is_older, numbers

_FIRST_WITH_COMPATIBLE_MINORS = 11


def check_libraries(build: Build) -> Iterator[Finding]:
    cuda, torch = build.used.get("cuda"), build.survey.stack.torch
    if cuda and cuda.version:
        yield from _built_for_another_cuda(build, cuda)
        yield from _toolkit_lacks(build, cuda)
    if torch and build.toolkit and (uses_pythons_torch(build) or not build.source):
        yield from _torch(build, torch)
    if lapack := build.used.get("lapack"):
        yield from _blas_alone(build, lapack)
    if build.toolkit and (mpi := build.used.get("mpi")):
        yield from _gpu_transport(build, mpi)


def _generation(version: str | None) -> Version:
    """The part of a CUDA version in which libraries must agree."""
    parts = numbers(version)
    return parts[:1] if parts >= (_FIRST_WITH_COMPATIBLE_MINORS,) else parts[:2]


def cuda_generation(version: str | None) -> tuple[Version, Version]:
    """The first toolkit that goes with what was built for this one, and the first after it that does not."""
    generation = _generation(version) or (0,)
    return generation, (*generation[:-1], generation[-1] + 1)


def _toolkits_like(version: str | None, cuda: Component) -> Swap:
    return Swap("cuda", cuda.module, *cuda_generation(version))


def _built_for_another_cuda(build: Build, cuda: Component) -> Iterator[Finding]:
    for name, found in build.used.items():
        built_for = found.traits.get("built_for_cuda")
        if built_for and _generation(built_for) != _generation(cuda.version):
            title = catalog()[name].title
            yield Problem(
                "cuda-version-mismatch",
                "warning",
                f"{title} {found.version} is built for CUDA {built_for}, and the toolkit is {cuda.version}\n"
                f"{title} is from {found.source}, and CUDA from {cuda.source}; it may link, and then fail when it runs",
                f"load a {title} for CUDA {cuda.version} (`module avail {name}` lists them), or CUDA {built_for}",
                swaps=(Swap(name, found.module, for_cuda=numbers(cuda.version)[0]), _toolkits_like(built_for, cuda)),
                need=f"{found.source} needs CUDA {dotted(_generation(built_for))}",
            )


def _toolkit_lacks(build: Build, cuda: Component) -> Iterator[Finding]:
    for demand, is_sure in build.demands("cuda_version"):
        if is_sure and is_older(numbers(cuda.version), numbers(demand.value)[:2]):
            yield Problem(
                "cuda-version-mismatch",
                "error" if demand.strict else "warning",
                f"the project needs CUDA {demand.value} or newer, and the toolkit is {cuda.version}\n"
                f"{demand.location} asks for it",
                f"load CUDA {demand.value} or newer (`module avail cuda` lists them)",
                swaps=(Swap("cuda", cuda.module, at_least=numbers(demand.value)),),
                need=f"the project needs CUDA {demand.value} or newer" if demand.strict else None,
            )
    present = build.survey.abilities.cuda_libraries
    lacking = [(demand, is_sure) for demand, is_sure in build.demands("cuda_library") if demand.value not in present]
    surely = [demand for demand, is_sure in lacking if is_sure]
    linked = surely or [demand for demand, _ in lacking if build.toolkit == "cuda"]
    if present and linked:
        names = ", ".join(dict.fromkeys(f"lib{demand.value}" for demand in linked))
        yield Problem(
            "cuda-math-libs-missing",
            "error" if surely else "warning",
            f"the project {'links' if surely else 'may link'} {names}, which {cuda.source} lacks\n"
            f"{linked[0].location} links it; looked in {', '.join(cuda.library_dirs)} and the library search paths",
            "load a whole toolkit, or the module with its maths libraries (`module avail cuda` lists them)",
            swaps=(Swap("cuda", cuda.module, for_cuda=numbers(cuda.version)[0]),),
            need=f"the project needs {names}",
        )


def _torch(build: Build, torch: Torch) -> Iterator[Finding]:
    demand, is_sure = max(build.demands("torch"), key=lambda pair: pair[1], default=(None, False))
    evidence = f"it is in {torch.root}" + (f", and {demand.location} builds against it" if demand else "")
    cuda = build.used.get("cuda") if build.toolkit == "cuda" else None
    wanted = f"CUDA {cuda.version}" if cuda else catalog()[str(build.toolkit)].title
    reinstall = f"install a PyTorch built for {wanted}: pytorch.org/get-started/locally has the pip command"
    if not (torch.cuda if build.toolkit == "cuda" else torch.hip):
        # Someone may well keep a PyTorch for the CPU beside a toolkit that is for other work.
        if demand and (build.compiles_cuda or demand.value == "extension" or build.toolkit == "rocm"):
            has = "ROCm" if torch.hip else f"CUDA {torch.cuda}" if torch.cuda else "the CPU alone"
            message = f"this is a GPU build, and PyTorch {torch.version} is built for {has}\n{evidence}"
            yield Finding("framework-mismatch", "error" if is_sure else "warning", message, reinstall)
    elif cuda and cuda.version and numbers(torch.cuda)[:1] != numbers(cuda.version)[:1]:
        is_enforced = bool(demand and demand.value == "extension")
        yield Problem(
            "cuda-version-mismatch",
            "error" if is_enforced else "warning",
            f"PyTorch {torch.version} is built for CUDA {torch.cuda}, and the toolkit is {cuda.version}\n{evidence}; "
            + ("CUDAExtension refuses another major version" if is_enforced else "a program would load both runtimes"),
            f"load CUDA {torch.cuda} (`module avail cuda` lists them); or {reinstall}",
            swaps=(_toolkits_like(torch.cuda, cuda),),
            need=f"PyTorch {torch.version} needs CUDA {dotted(_generation(torch.cuda))}",
        )


def _blas_alone(build: Build, lapack: Component) -> Iterator[Finding]:
    demands = [demand for demand, is_sure in build.demands("package", "lapack") if is_sure and demand.strict]
    if demands and "whole" not in lapack.link_lines:
        yield Problem(
            "lapack-not-found",
            "error",
            f"LAPACK is needed, and {lapack.source} gives only BLAS\n{demands[0].location} requires it",
            "load libFLAME or a LAPACK too (`module avail lapack` lists them)",
            swaps=(Swap("lapack"),),
        )


def _gpu_transport(build: Build, mpi: Component) -> Iterator[Finding]:
    env = build.survey.env
    is_promised = env.get("MPICH_GPU_SUPPORT_ENABLED") == "1"
    if mpi.vendor == "Cray MPICH" and is_promised and env.get("CRAY_ACCEL_TARGET", "host") == "host":
        yield Finding(
            "mpi-gpu-transport-missing",
            "warning",
            "the program will abort in MPI_Init, for Cray MPICH's GPU transport library is not linked\n"
            "MPICH_GPU_SUPPORT_ENABLED is 1, and the wrappers link that library only if CRAY_ACCEL_TARGET is set",
            "load the craype-accel module for the GPU (`module avail craype-accel` lists them)",
        )
