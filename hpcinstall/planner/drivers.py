"""How each build system is called."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from hpcinstall.components.model import BuildTools
from hpcinstall.hardware.dialects import Dialect
from hpcinstall.planner.build import Build
from hpcinstall.planner.plan import BuildEnvironment, CMakeBuild, Driver, PipBuild
from hpcinstall.source.model import Source

PIP_WITH_SETTINGS = (23, 1)  # an older one keeps only the last of several --config-settings, or knows none
_PIP_THAT_BUILDS_IN_PLACE = (21, 3)
_CMAKE_WITH_CUDA_ARCHITECTURES = (3, 18)
_POLICIES = {
    # <Package>_ROOT counts, in either case, also in a project that declares an old CMake.
    # The toolchain file is read too late for these.
    "CMAKE_POLICY_DEFAULT_CMP0074": "NEW",
    "CMAKE_POLICY_DEFAULT_CMP0144": "NEW",
}
# Where the plan does not state the GPU, the job sets these once it has seen it.
_FOR_ANY_ROCM_BUILD = (
    Dialect("PYTORCH_ROCM_ARCH", toolkit="rocm"),
    *(
        Dialect(n, toolkit="rocm", channel="cmake")
        for n in ("CMAKE_HIP_ARCHITECTURES", "GPU_TARGETS", "AMDGPU_TARGETS")
    ),
)
# The job script passes these itself.
_HANDLED_DEFINES = ("CMAKE_INSTALL_PREFIX", "CMAKE_TOOLCHAIN_FILE")


def choose_driver(
    build: Build, source: Source, environment: BuildEnvironment, tools: BuildTools, downloads: Mapping[str, str]
) -> Driver:
    is_cmake = source.build_system == "cmake"
    is_changed = source.writes_into_itself or bool(environment.replacements)
    has_lost_flags = any(fixed.gpu_arch for fixed in environment.replacements)
    is_old = bool(source.cmake_tops) and tools.cmake_version < _CMAKE_WITH_CUDA_ARCHITECTURES
    return Driver(
        system=source.build_system,
        source_dir=source.root,
        subdir=source.subdir,
        from_copy=not is_cmake or (is_changed and not source.reaches_outside),
        arguments=_arguments(source, environment, build.options.defined),
        command=build.options.command,
        bootstrap=source.bootstrap,
        make_install=source.make_install,
        dialects=dialects_for(build, source),
        force_gpu_archs=build.toolkit == "cuda"
        and (source.chooses_gpu_archs or is_old or has_lost_flags)
        and not source.needs_one_gpu_arch,
        downloads=dict(downloads),
    )


def dialects_for(build: Build, source: Source) -> tuple[Dialect, ...]:
    dialects = (*source.dialects, *(() if build.gpu_archs else _FOR_ANY_ROCM_BUILD))
    return tuple(d for d in dialects if d.toolkit == build.toolkit and d.variable not in build.options.decided)


def cmake_build(build: Build, source: Source, environment: BuildEnvironment, tools: BuildTools) -> CMakeBuild | None:
    """Also for a build that was not seen to run CMake: it may all the same."""
    if not (tools.cmake or source.cmake_tops):
        return None
    options, is_direct = build.options, source.build_system == "cmake"
    # A script or a package has its own build type.
    ours = {**({"CMAKE_BUILD_TYPE": "Release"} if is_direct else {}), **_POLICIES, **cmake_defines(build, environment)}
    users = {key: value for key, value in options.defines.items() if key.partition(":")[0] not in _HANDLED_DEFINES}
    is_for_cmake = source.build_system in ("cmake", "pip", "command")
    generator = "Ninja" if tools.ninja and not (source.needs_make and tools.make) else "Unix Makefiles"
    packages = (need for need in source.prerequisites if need.is_package and build.choice.reaches(need.guards))
    given = options.decided_for_cmake
    return CMakeBuild(
        program=tools.cmake or "cmake",
        version=tools.cmake_version,
        generator=options.environment.get("CMAKE_GENERATOR") or generator,
        tops=source.cmake_tops,
        defines={**{name: v for name, v in ours.items() if name not in given}, **(users if is_for_cmake else {})},
        given=tuple(given),
        required_packages=tuple(dict.fromkeys(need.name for need in packages)),
        cuda_version=build.used["cuda"].version if build.toolkit == "cuda" and "cuda" in build.used else None,
        module_dirs=tuple(dict.fromkeys(map(os.path.dirname, reversed(source.find_modules.values())))),
    )


def cmake_defines(build: Build, environment: BuildEnvironment) -> dict[str, str]:
    return {**build.choice.defines, **environment.values("cmake")}


def pip_build(build: Build, source: Source, tools: BuildTools, driver: Driver) -> PipBuild | None:
    python, project = build.survey.python, source.python
    if not (python and project):
        return None
    # The build gets the user's own PyTorch, and the planned tools.
    at_hand = ["torch"] * ("torch" in python.installed) + ["cmake"] * bool(tools.cmake) + ["ninja"] * bool(tools.ninja)
    has_settings = driver.arguments or any(
        dialect.channel not in ("environment", "cmake") for dialect in driver.dialects
    )
    is_old = python.pip_version < (PIP_WITH_SETTINGS if has_settings else _PIP_THAT_BUILDS_IN_PLACE)
    return PipBuild(python.program, python.import_dirs, python.pip, project, tuple(at_hand), is_old)


def _arguments(source: Source, environment: BuildEnvironment, users: Mapping[str, str]) -> tuple[str, ...]:
    """The user's -D becomes whatever this build system has in its place."""
    system = source.build_system
    if system == "make":
        # make would expand a $ in one of our paths; the user's own is meant so.
        ours = {name: value.replace("$", "$$") for name, value in environment.values("make").items()}
        return tuple(f"{name}={value}" for name, value in {**ours, **users}.items())
    if system == "autotools":
        theirs = {re.sub(r"^(?=\w+-)", "--", name): value for name, value in users.items()}
        pairs = {**environment.values("configure"), **theirs}.items()
        return tuple(name if value == "yes" and name.startswith("--") else f"{name}={value}" for name, value in pairs)
    if system == "meson" or (source.python and source.python.backend == "mesonpy"):
        flag = "-D" if system == "meson" else "--config-settings=setup-args=-D"
        return tuple(f"{flag}{name}={value}" for name, value in {**environment.values("meson"), **users}.items())
    return tuple(f"--config-settings=--build-option={flag}" for flag in environment.values("setup"))
