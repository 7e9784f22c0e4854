"""The schema of compatibility.yaml, and the questions that it answers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from hpcinstall.tables import load_table
from hpcinstall.versions import Version, is_older, numbers


@dataclass(frozen=True)
class CudaRelease:
    archs: tuple[int, int]
    hosts: dict[str, int]
    driver: str


@dataclass(frozen=True)
class ArchSuffix:
    arch: int
    cuda: str


@dataclass(frozen=True)
class CMakeFacts:
    oldest: str
    needed_for: dict[str, dict[str, str]]
    refuses_suffix: dict[str, tuple[tuple[str, str], ...]]
    last_policy_dropped_by_4: str


@dataclass(frozen=True)
class Compatibility:
    cuda: dict[str, CudaRelease]
    newest_known_cuda: str
    architectures: tuple[int, ...]
    arch_suffixes: dict[str, ArchSuffix]
    standards: dict[str, dict[int, str]]
    cmake: CMakeFacts

    def release(self, version: str | None) -> CudaRelease | None:
        """None for one that is older or newer than all that are known."""
        rows = [row for first, row in self.cuda.items() if numbers(first) <= numbers(version)]
        return rows[-1] if rows and numbers(version)[:2] <= numbers(self.newest_known_cuda) else None

    def oldest_driver(self, version: str | None) -> str | None:
        release = self.release(version) or self.release(f"{(version or '').partition('.')[0]}.0")
        return release.driver if release else None

    def cuda_range(self, is_fit: Callable[[CudaRelease], bool]) -> tuple[Version, Version]:
        """The first release that is fit, and the first after it that is not. Either may be empty."""
        rows = [(numbers(first), is_fit(row)) for first, row in self.cuda.items()]
        first = next((version for version, fit in rows if fit), numbers(self.newest_known_cuda))
        return first, next((version for version, fit in rows if version > first and not fit), ())

    def cuda_for_arch(self, number: int) -> tuple[Version, Version]:
        return self.cuda_range(lambda row: row.archs[0] <= number <= row.archs[1])

    def cuda_for_driver(self, driver: str) -> tuple[Version, Version]:
        return self.cuda_range(lambda row: not is_older(numbers(driver), numbers(row.driver)))


@cache
def compatibility() -> Compatibility:
    return load_table("planner/checks/compatibility.yaml", Compatibility)
