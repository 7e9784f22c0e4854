"""What a plan lacks, and what is known to bind the choice before any module is tried."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from hpcinstall.components.catalog import catalog
from hpcinstall.components.model import Problem, Swap, Torch
from hpcinstall.hardware.archs import arch_name, arch_number, is_amd
from hpcinstall.planner.aim import target_gpus
from hpcinstall.planner.checks.compatibility import compatibility
from hpcinstall.planner.checks.libraries import cuda_generation
from hpcinstall.planner.plan import Plan
from hpcinstall.site.model import ComponentPlace
from hpcinstall.versions import Version, numbers


@dataclass(frozen=True)
class Need:
    kind: str
    reason: str
    is_on_the_system: bool = False  # so the build can do without a module


@dataclass(frozen=True)
class Bound:
    versions: Swap
    because: str


@dataclass(frozen=True)
class Needs:
    wanted: dict[str, Need] = field(default_factory=dict)
    bounds: tuple[Bound, ...] = ()  # on CUDA
    cuda: Version = ()  # that of the toolkit which stays
    best_cuda: Version = ()  # PyTorch's own
    hidden_in: tuple[ComponentPlace, ...] = ()  # the site's word on which modules hold a library


def errors_of(plan: Plan) -> list[Problem]:
    return [finding for finding in plan.findings if isinstance(finding, Problem) and finding.severity == "error"]


def curable(plan: Plan) -> list[Problem]:
    """By one more module."""
    return [problem for problem in errors_of(plan) if any(not swap.replaces for swap in problem.swaps)]


def lacks_something(plan: Plan) -> bool:
    return bool(_wanted(plan) or curable(plan))


def _wanted(plan: Plan) -> dict[str, Need]:
    wanted = {}
    for name in plan.enabled_features:
        found = plan.components.get(name)
        if not found or (found.origin == "system" and not found.requested):
            wanted[name] = Need(name, plan.features[name].reason, found is not None)
    for problem in errors_of(plan):
        if problem.id == "dependency-not-found":
            for swap in (swap for swap in problem.swaps if not swap.replaces):
                wanted.setdefault(swap.kind, Need(swap.kind, "the build requires it"))
    return wanted


def needs_of(plan: Plan, torch: Torch | None, places: tuple[ComponentPlace, ...]) -> Needs:
    wanted = _wanted(plan)
    # The toolkit decides the most, so it is settled first.
    order = sorted(wanted, key=lambda kind: (kind not in ("cuda", "rocm"), kind not in catalog()))
    cuda = plan.components.get("cuda")
    return Needs(
        {kind: wanted[kind] for kind in order},
        tuple(dict.fromkeys(_cuda_bounds(plan, torch))),
        numbers(cuda.version) if cuda and "cuda" not in wanted else (),
        numbers(torch.cuda) if torch else (),
        places,
    )


def _cuda_bounds(plan: Plan, torch: Torch | None) -> Iterator[Bound]:
    table, gpus = compatibility(), target_gpus(plan.targets)
    for arch in (plan.gpu_archs if plan.are_gpu_archs_stated else ()) or [gpu.arch for gpu in gpus]:
        if not is_amd(arch):
            yield Bound(Swap("cuda", None, *table.cuda_for_arch(arch_number(arch))), arch_name(arch))
    if driver := min(filter(None, (gpu.driver for gpu in gpus)), key=numbers, default=None):
        yield Bound(Swap("cuda", None, *table.cuda_for_driver(driver)), f"driver {driver}")
    if torch and torch.cuda:
        yield Bound(Swap("cuda", None, *cuda_generation(torch.cuda)), f"PyTorch {torch.version}")
    for name in plan.enabled_features:
        found = plan.components.get(name)
        if found and found.origin != "system" and (built_for := found.traits.get("built_for_cuda")):
            yield Bound(Swap("cuda", None, *cuda_generation(built_for)), found.source)
