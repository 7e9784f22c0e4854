"""The target GPUs and their driver, against the toolkit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hpcinstall.components.model import Component, Problem, Swap
from hpcinstall.findings import Finding
from hpcinstall.hardware.archs import arch_name, arch_number, best_code_for, in_order, is_amd, runs_on
from hpcinstall.hardware.fit import ToolkitReach, needs_older_toolkit, old_driver_message, unbuildable_message
from hpcinstall.planner.aim import TargetGpu
from hpcinstall.planner.build import Build
from hpcinstall.planner.checks.compatibility import compatibility
from hpcinstall.planner.plan import Driver
from hpcinstall.versions import dotted, numbers


def toolkit_reach(build: Build) -> ToolkitReach | None:
    cuda = build.used.get("cuda")
    if not cuda:
        return None
    table = compatibility()
    release = table.release(cuda.version)
    in_table = [str(a) for a in table.architectures if release and release.archs[0] <= a <= release.archs[1]]
    return ToolkitReach(
        version=cuda.version or "?",
        gpu_archs=(build.survey.abilities.gpu_archs or tuple(in_table)) if build.compiles_cuda else (),
        oldest_driver=None if build.survey.abilities.has_compat_driver else table.oldest_driver(cuda.version),
    )


def check_gpus(build: Build, targets: Sequence[TargetGpu]) -> Iterator[Finding]:
    """`targets` are the GPUs that the job could be given, as far as they are known."""
    yield from _other_makers_gpus(build, targets)
    reach = toolkit_reach(build)
    if not reach:
        return
    cuda = build.used["cuda"]
    targets = [gpu for gpu in targets if not is_amd(gpu.arch)]
    if reach.gpu_archs and build.gpu_archs:
        yield from _stated_archs(build.gpu_archs, cuda, reach)
    elif reach.gpu_archs:
        served = [gpu for gpu in targets if best_code_for(gpu.arch, reach.gpu_archs)]
        unserved = {gpu.arch: gpu for gpu in targets if gpu not in served}
        yield from (_unbuildable(cuda, reach, gpu, served) for gpu in unserved.values())
    elif build.compiles_cuda and (targets or build.gpu_archs):
        yield Finding("not-checked", "note", f"CUDA {reach.version} does not say which GPUs it can build for")

    fixed = (demand for demand, is_sure in build.demands("gpu_arch") if is_sure and reach.gpu_archs)
    if demand := next((demand for demand in fixed if not _can_build(demand.value, reach)), None):
        problem = _unbuildable(cuda, reach, TargetGpu(demand.value, f"what {demand.location} asks for"), ())
        yield replace(problem, fix=f"take it out there, in your copy or with --patch FILE; or {problem.fix}")
    meant = (gpu for gpu in targets if not build.gpu_archs or best_code_for(gpu.arch, build.gpu_archs))
    if oldest := min((gpu for gpu in meant if gpu.driver), key=lambda gpu: numbers(gpu.driver), default=None):
        yield from _old_driver(cuda, reach, oldest)


def check_several_gpus(
    build: Build, driver: Driver, archs: Sequence[str], targets: Sequence[TargetGpu]
) -> Iterator[Finding]:
    """Some projects, such as those on Kokkos, are built for one GPU at a time."""
    if not (build.source and archs) or all(runs_on(in_order(archs)[0], arch) for arch in archs):
        return
    single = next((d for d in driver.dialects if d.joiner is None and not driver.force_gpu_archs), None)
    if single or (build.source.needs_one_gpu_arch and build.toolkit == "cuda"):
        options = " or ".join(dict.fromkeys(gpu.option for gpu in targets if gpu.option)) or "--gpu-arch"
        evidence = f"{single.location} takes one" if single else "it has nvcc write PTX, a cubin or code for one GPU"
        yield Finding(
            "mixed-gpus",
            "error" if single else "warning",
            f"one build of this project {'cannot' if single else 'may not'} cover {', '.join(map(arch_name, archs))}\n"
            + evidence,
            f"make a build for each, with its own --prefix and {options}",
        )


def _stated_archs(archs: Sequence[str], cuda: Component, reach: ToolkitReach) -> Iterator[Finding]:
    first, last = min(map(arch_number, archs)), max(map(arch_number, archs))
    is_covered = any(row.archs[0] <= first and last <= row.archs[1] for row in compatibility().cuda.values())
    for arch in archs:
        if not _can_build(arch, reach):
            problem = _unbuildable(cuda, reach, TargetGpu(arch, f"sm_{arch}"), ())
            if len(archs) > 1 and not is_covered:
                problem = replace(problem, fix="no known CUDA builds for all of these: make a build for each")
            yield problem


def _old_driver(cuda: Component, reach: ToolkitReach, gpu: TargetGpu) -> Iterator[Finding]:
    driver = gpu.driver or ""
    if not reach.oldest_driver:
        yield Finding("not-checked", "note", f"it is not known whether driver {driver} runs CUDA {reach.version}")
    elif reach.is_too_new_for(driver):
        fitting = compatibility().cuda_for_driver(driver)
        yield Problem(
            "driver-too-old",
            "error",
            old_driver_message(reach, driver, gpu.description if gpu.partition else "this machine")
            + (f"\nif it has been upgraded: hpcinstall probe -p {gpu.partition}" if gpu.partition else ""),
            "load an older CUDA (`module avail cuda` lists them)",
            swaps=(Swap("cuda", cuda.module, *fitting),),
            need=f"driver {driver} needs a CUDA before {dotted(fitting[1]) or reach.version}",
        )


def _other_makers_gpus(build: Build, targets: Sequence[TargetGpu]) -> Iterator[Finding]:
    stated = [TargetGpu(arch, arch_name(arch)) for arch in build.options.gpu_archs]
    foreign = [gpu for gpu in stated or targets if is_amd(gpu.arch) != (build.toolkit == "rocm")]
    if build.toolkit and foreign and len(foreign) == len(stated or targets) and (stated or not build.gpu_archs):
        toolkit, maker = ("ROCm", "NVIDIA") if build.toolkit == "rocm" else ("CUDA", "AMD")
        yield Finding(
            "arch-unsupported",
            "error",
            f"{toolkit} cannot build for {foreign[0].description}, which is {maker}'s",
            f"aim at another GPU with -p or --gpu-arch, or add --without {build.toolkit}",
        )


def _can_build(arch: str, reach: ToolkitReach) -> bool:
    suffix = compatibility().arch_suffixes.get(arch[-1])
    has_suffix = not suffix or (arch_number(arch) >= suffix.arch and numbers(reach.version) >= numbers(suffix.cuda))
    return has_suffix and str(arch_number(arch)) in reach.gpu_archs


def _unbuildable(cuda: Component, reach: ToolkitReach, gpu: TargetGpu, served: Sequence[TargetGpu]) -> Problem:
    number = arch_number(gpu.arch)
    name = gpu.description if gpu.description.startswith("sm_") else f"{gpu.description} (sm_{gpu.arch})"
    fix = f"load {'an older' if needs_older_toolkit(gpu.arch, reach) else 'a newer'} CUDA"
    if int(reach.gpu_archs[0]) <= number <= int(reach.gpu_archs[-1]):
        fix = "give --gpu-arch one of those, or load another CUDA"
    first, too_new = compatibility().cuda_for_arch(number)
    others = [f"{other.option} would keep to {other.description}" for other in served if other.option]
    return Problem(
        "arch-unsupported",
        "error",
        "\n".join([unbuildable_message(reach, name), *others[:1]]),
        f"{fix} (`module avail cuda` lists them)",
        swaps=(Swap("cuda", cuda.module, first, too_new),),
        need=f"{name} needs "
        + (
            f"a CUDA before {dotted(too_new)}"
            if too_new and needs_older_toolkit(gpu.arch, reach)
            else f"CUDA {dotted(first)} or newer"
        ),
    )
