"""The Plan: every decision about one build. plan.yaml stores it, so a field may be added but not changed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Optional

from hpcinstall.components.model import Component
from hpcinstall.fetch.snapshots import Tree
from hpcinstall.findings import Finding
from hpcinstall.hardware.fit import ToolkitReach
from hpcinstall.modules.model import ModuleSystem
from hpcinstall.slurm.model import JobRequest
from hpcinstall.source.model import Setting, Switch

FORMAT = 1
TOOLKITS = ("cuda", "rocm")


@dataclass(frozen=True)
class Feature:
    """The decision about one component that the project can use."""

    enabled: bool
    reason: str
    switches: tuple[Switch, ...] = ()


@dataclass(frozen=True)
class BuildEnvironment:
    """How the components reach a build: in a job, or through `hpcinstall env`."""

    variables: dict[str, str]
    cmake_variables: dict[str, str]  # set by the toolchain file, unless -D gave them
    users_toolchain: Optional[str]  # included by ours
    link_dirs: tuple[str, ...]
    rpath: tuple[str, ...]
    links_prefix: Optional[str]
    links: dict[str, str]  # by their paths below it


@dataclass(frozen=True)
class CMakeBuild:
    program: str
    version: tuple[int, ...]
    generator: str
    source_dir: str
    subdir: str
    from_copy: bool  # the project writes into its source
    defines: dict[str, str]
    given: tuple[str, ...]  # the names among them that are the user's
    force_gpu_archs: bool  # CMAKE_CUDA_ARCHITECTURES alone would not reach nvcc


@dataclass(frozen=True)
class Plan:
    format: int
    hpcinstall_version: str
    name: str
    source: Tree
    plan_dir: str
    work_dir: str
    prefix: str
    job: Optional[JobRequest]  # None: it runs in place
    local_cpus: Optional[int]
    umask: int
    pythons: tuple[str, ...]  # for the job's steps, in order of preference
    module_system: Optional[ModuleSystem]
    modules: tuple[str, ...]
    before_modules: dict[str, str]  # what the modulefiles need in order to load
    carried: dict[str, str]  # what the build needs from the planning shell
    components: dict[str, Component]
    features: dict[str, Feature]
    settings: tuple[Setting, ...]
    environment: BuildEnvironment
    cmake: CMakeBuild
    gpu_archs: tuple[str, ...]  # empty: the node's
    toolkit: Optional[ToolkitReach]  # of a CUDA build: the job holds the node's GPU against it
    required_paths: tuple[str, ...]
    expected_libraries: dict[str, str]  # NAME of libNAME.so -> the path of directories that it may come from
    expected_headers: dict[str, str]  # a header -> its directory
    until: Optional[Literal["configure"]]
    ignore: tuple[str, ...]
    findings: tuple[Finding, ...]

    @property
    def enabled_features(self) -> list[str]:
        return [name for name, feature in self.features.items() if feature.enabled]

    @property
    def switched_on(self) -> dict[str, list[str]]:
        """The switches that the plan turns on, by component."""
        features = {name: feature for name, feature in self.features.items() if feature.enabled and feature.switches}
        return {name: [switch.variable for switch in feature.switches] for name, feature in features.items()}

    @property
    def is_cuda_build(self) -> bool:
        return "cuda" in self.enabled_features
