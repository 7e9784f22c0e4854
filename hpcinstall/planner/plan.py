"""The Plan: every decision about one build. plan.yaml stores it, so a field may be added but not changed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Optional

from hpcinstall.components.model import Component
from hpcinstall.fetch.snapshots import Tree
from hpcinstall.findings import Finding
from hpcinstall.hardware.dialects import Dialect
from hpcinstall.hardware.fit import ToolkitReach
from hpcinstall.hardware.targets import Target
from hpcinstall.log_rule import Rule
from hpcinstall.modules.model import ModuleSystem
from hpcinstall.planner.inputs import Options
from hpcinstall.planner.resources import Ceilings
from hpcinstall.slurm.model import JobRequest
from hpcinstall.source.model import BuildSystem, Channel, FixedText, MakeInstall, PythonProject, Setting, Switch

FORMAT = 1
TOOLKITS = ("cuda", "rocm")


@dataclass(frozen=True)
class Feature:
    """The decision about one component that the project can use."""

    enabled: bool
    reason: str
    switches: tuple[Switch, ...] = ()
    is_insisted: bool = False  # by --with, or by a switch that the user gave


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
    settings: tuple[Setting, ...] = ()  # what this tree reads, switches included, with the values filled in
    replacements: tuple[FixedText, ...] = ()  # made in the build's copy of the source

    def values(self, channel: Channel) -> dict[str, str]:
        return {setting.variable: setting.value for setting in self.settings if setting.channel == channel}


@dataclass(frozen=True)
class Driver:
    """How the project is built."""

    system: BuildSystem
    source_dir: str
    subdir: str
    from_copy: bool  # the build may write into its source
    arguments: tuple[str, ...]  # for make, ./configure, `meson setup` or `pip wheel`
    command: Optional[str]
    bootstrap: tuple[str, ...]
    make_install: Optional[MakeInstall]
    dialects: tuple[Dialect, ...]
    force_gpu_archs: bool  # the project's variables alone would not bring the target to nvcc
    downloads: dict[str, str]  # FetchContent's name -> the tree that was fetched for it


@dataclass(frozen=True)
class CMakeBuild:
    """For every CMake that the build runs, also from pip or a script."""

    program: str
    version: tuple[int, ...]
    generator: str
    tops: tuple[str, ...]  # the projects that were read, relative to the source
    defines: dict[str, str]
    given: tuple[str, ...]  # the names among them that are the user's
    required_packages: tuple[str, ...]
    cuda_version: Optional[str]  # that its nvcc must have
    module_dirs: tuple[str, ...]  # of its find modules, relative to the source


@dataclass(frozen=True)
class PipBuild:
    program: str
    import_dirs: tuple[str, ...]
    pip: tuple[str, ...]
    project: PythonProject
    at_hand: tuple[str, ...]  # build requirements that are not fetched
    needs_newer_pip: bool = False  # for the build alone


@dataclass(frozen=True)
class Trace:
    """What shows that a component is in the result."""

    component: str
    pattern: str  # for the bytes of a program or library
    is_required: bool  # else the project was only seen to mention it


@dataclass(frozen=True)
class Modulefile:
    name: str  # NAME/VERSION
    path: str
    depends_on: tuple[str, ...]
    search_dirs: tuple[str, ...]  # that hold those
    paths: tuple[tuple[str, str], ...]  # a search path, and a folder that goes first on it if it exists
    variables: dict[str, str]


@dataclass(frozen=True)
class RecordedModule:
    name: str
    file: Optional[str]
    checksum: Optional[str]
    is_requested: bool
    is_needed: bool  # by the install
    is_chosen: bool = False


@dataclass(frozen=True)
class Chosen:
    module: str
    reason: str


@dataclass(frozen=True)
class FromSite:
    """What a job and its watcher need of the site config."""

    name: Optional[str]
    help: Optional[str]
    module_init: Optional[str]
    variables: dict[str, str]
    prologue: tuple[str, ...]
    blocks: dict[str, str]  # by their place in the script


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
    check_job: Optional[JobRequest]  # on the target, where `job` only compiles
    sbatch: Optional[str]  # with which the one submits the other; squeue lies beside it
    ceilings: Ceilings  # of `job`
    targets: tuple[Target, ...]
    worth_probing: tuple[Target, ...]
    sightings_dir: Optional[str]
    local_cpus: Optional[int]
    memory_per_compiler_mb: int
    scratch: Optional[str]
    ccache: Optional[str]
    umask: int
    pythons: tuple[str, ...]  # for the job's steps, in order of preference
    module_system: Optional[ModuleSystem]
    modules: tuple[str, ...]
    before_modules: dict[str, str]  # what the modulefiles need in order to load
    carried: dict[str, str]  # what the build needs from the planning shell
    components: dict[str, Component]
    features: dict[str, Feature]
    environment: BuildEnvironment
    driver: Driver
    cmake: Optional[CMakeBuild]  # None: there is no CMake, and the build needs none
    pip: Optional[PipBuild]
    gpu_archs: tuple[str, ...]  # empty: the node's
    are_gpu_archs_stated: bool  # else they are the targets', and the node has the last word on its own
    toolkit: Optional[ToolkitReach]  # of a CUDA build: the job holds the node's GPU against it
    required_paths: tuple[str, ...]
    expected_libraries: dict[str, str]  # NAME of libNAME.so -> the path of directories that it may come from
    expected_headers: dict[str, str]  # a header -> its directory
    expected_traces: tuple[Trace, ...]
    modulefile: Modulefile
    record_file: str
    recorded_modules: tuple[RecordedModule, ...]
    explain_rules: tuple[Rule, ...]  # the site's
    site: FromSite
    chosen: tuple[Chosen, ...]  # the modules that hpcinstall chose
    options: Options
    findings: tuple[Finding, ...]

    @property
    def enabled_features(self) -> list[str]:
        return [name for name, feature in self.features.items() if feature.enabled]

    @property
    def switched_on(self) -> dict[str, list[str]]:
        """The CMake switches that the plan turns on, by component."""
        enabled = {name: feature.switches for name, feature in self.features.items() if feature.enabled}
        in_cmake = {name: [s.variable for s in switches if s.channel == "cmake"] for name, switches in enabled.items()}
        return {name: switches for name, switches in in_cmake.items() if switches}

    @property
    def runs_on_other_nodes(self) -> bool:
        """Whether what is built must also run on another kind of node than the one that builds it."""
        return len(self.targets) > 1 or self.check_job is not None

    @property
    def has_launcher(self) -> bool:
        """Whether CMake calls its compilers through the job's wrapper."""
        return bool(self.ccache) or self.runs_on_other_nodes

    @property
    def is_gpu_build(self) -> bool:
        return any(name in self.enabled_features for name in TOOLKITS)

    @property
    def is_cuda_build(self) -> bool:
        return "cuda" in self.enabled_features
