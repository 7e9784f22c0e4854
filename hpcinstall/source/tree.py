"""Read a source tree into a Source: choose its build system, and call the readers of what that runs."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Optional

from hpcinstall.files import is_within, read_text
from hpcinstall.findings import FindingError, refusal
from hpcinstall.source.autotools import with_configure_script
from hpcinstall.source.cmake_project import stands_alone, with_cmake_project
from hpcinstall.source.fixed_text import with_fixed_text
from hpcinstall.source.listing import Listing, list_tree
from hpcinstall.source.makefiles import MAKEFILE_NAMES, with_makefiles
from hpcinstall.source.meson import with_meson_project
from hpcinstall.source.model import BuildSystem, Source
from hpcinstall.source.python_project import is_python_package, with_python_project
from hpcinstall.source.readings import Reading, Script, with_readings
from hpcinstall.source.scripts import cmake_projects_run_by, follow_scripts, runs_cmake, script_readings, with_scripts
from hpcinstall.source.torch_code import find_torch_demands
from hpcinstall.source.vocabulary import MoreWords, speaking, vocabulary

_Reader = Callable[[Source, str, Listing], tuple[Source, list[Script], list[Reading]]]
# The first that a folder has is used: a Makefile beside any other is mostly a wrapper, or was made by it.
_TOP_FILES: dict[BuildSystem, Sequence[str]] = {
    "cmake": ["CMakeLists.txt"],
    "meson": ["meson.build"],
    "autotools": ["configure", "configure.ac", "configure.in"],
    "make": MAKEFILE_NAMES,
}
_READERS: dict[BuildSystem, _Reader] = {
    "cmake": with_cmake_project,
    "meson": with_meson_project,
    "autotools": with_configure_script,
    "make": with_makefiles,
}
_RUNS: dict[BuildSystem, str] = {"meson": r"\bmeson\b", "autotools": r"/configure\b", "make": r"""(?<![\w-])make\b"""}
_FIXED_GPU_ARCH = re.compile(r"arch[= ](compute|sm)_\d")
_ONE_GPU_ARCH = re.compile(r"""(?<![\w-])--?(ptx|cubin)\b|\b(sm|compute)_\d+a\b""")


@dataclass(frozen=True)
class Wish:
    """What the user has said, or shown, of how to build."""

    build_system: Optional[BuildSystem] = None
    command: Optional[str] = None
    is_for_python: bool = True  # decides for a tree that pip and another system can both build
    words: MoreWords = field(default_factory=MoreWords)


def read_source(path: str, subdir: str = ".", wish: Wish | None = None) -> Source:
    wish = wish or Wish()
    with speaking(wish.words):
        return _read(path, subdir, wish)


def _read(path: str, subdir: str, wish: Wish) -> Source:
    root = os.path.abspath(path)
    top = os.path.normpath(os.path.join(root, subdir))
    _check_is_folder(path, root, top)
    listing = list_tree(root)
    system, could_be = _choose_build_system(top, listing, wish)
    source = Source(
        root=root,
        subdir=os.path.relpath(top, root),
        name=re.sub(r"[^\w.+-]+", "-", re.sub(r"(?<=.)[-_]v?\d+(\.\d+)+.*", "", os.path.basename(root)), flags=re.A),
        build_system=system,
        could_be=could_be,
        compiled_files=listing.compiled_files,
        is_git_checkout=os.path.exists(f"{root}/.git"),
    )
    source, scripts, projects = _entry(source, top, listing, wish)
    build_files: list[Script] = []
    readings: list[Reading] = []
    for kind, folder in projects:
        source, files, read = _READERS[kind](source, folder, listing)
        build_files += files
        # Only the Makefile's own build can be given arguments.
        readings += read if system == "make" else [_exported(reading) for reading in read]
    callers = [file for file in build_files if os.path.basename(file.file) != "configure"]
    helpers = follow_scripts(callers, top, listing, source.name.lower())[len(callers) :]
    readings += script_readings([*scripts, *helpers])
    everything = [*scripts, *build_files, *helpers]
    source = _without_vendored_switches(with_readings(with_scripts(source, scripts, listing), readings, everything))
    source = with_fixed_text(source, everything)
    if any(demand.kind == "torch" for demand in source.demands):
        source = source.plus(demands=find_torch_demands(top, listing, everything))
    return source if system == "cmake" else _with_own_choice_of_gpus(source, everything)


def _entry(
    source: Source, top: str, listing: Listing, wish: Wish
) -> tuple[Source, list[Script], list[tuple[BuildSystem, str]]]:
    """The scripts that the build starts with, and the projects that it runs, each with its folder."""
    if source.build_system == "pip":
        source, scripts, uses_cmake = with_python_project(source, top, listing)
        is_meson = source.python and source.python.backend == "mesonpy"
        others: list[BuildSystem] = ["meson"] if is_meson else []
    elif wish.command is not None:
        scripts = follow_scripts([Script("--command", wish.command)], top, listing, "")
        uses_cmake = runs_cmake(scripts)
        run = [kind for kind in _build_systems(top) if kind in _RUNS and any(s.place_of(_RUNS[kind]) for s in scripts)]
        others = [] if uses_cmake and "cmake" in _build_systems(top) else run[:1]
    else:
        return source, [], [(source.build_system, top)]
    projects: list[tuple[BuildSystem, str]] = [(kind, top) for kind in others]
    projects += (("cmake", folder) for folder in (cmake_projects_run_by(scripts, top, listing) if uses_cmake else ()))
    return source, scripts, projects


def _without_vendored_switches(source: Source) -> Source:
    """A package that deals with a component itself knows best what its vendored projects should do with it."""
    is_side = vocabulary().is_side
    own = {use.component for use in source.uses if source.build_system == "pip" and not is_side(use.location)}
    return replace(
        source, switches=tuple(s for s in source.switches if not (s.component in own and is_side(s.location)))
    )


def _exported(reading: Reading) -> Reading:
    return replace(reading, channel="environment") if reading.channel == "make" else reading


def _with_own_choice_of_gpus(source: Source, scripts: Sequence[Script]) -> Source:
    """Outside CMake, nothing tells nvcc the GPU but a variable that the project reads."""
    outside = [script for script in scripts if not script.file.endswith(("CMakeLists.txt", ".cmake"))]
    # torch leaves out its own flags where an extension has any.
    dialects = [dialect for dialect in source.dialects if dialect.toolkit == "cuda"]
    is_told = any(dialect.variable != "TORCH_CUDA_ARCH_LIST" for dialect in dialects)
    has_own_list = any(_FIXED_GPU_ARCH.search(script.text) for script in outside)
    return source.plus(
        chooses_gpu_archs=not is_told and (has_own_list or not (dialects or source.cmake_tops)),
        needs_one_gpu_arch=any(_ONE_GPU_ARCH.search(script.text) for script in outside),
    )


def _build_systems(folder: str) -> list[BuildSystem]:
    return [kind for kind, names in _TOP_FILES.items() if any(os.path.isfile(f"{folder}/{name}") for name in names)]


def _choose_build_system(top: str, listing: Listing, wish: Wish) -> tuple[BuildSystem, BuildSystem | None]:
    """Also another that the user may have meant."""
    if wish.command is not None:
        return "command", None
    native, is_package = _build_systems(top), is_python_package(top)
    if wish.build_system:
        if wish.build_system in native or (wish.build_system == "pip" and is_package):
            return wish.build_system, None
        wanted = " or ".join(_TOP_FILES.get(wish.build_system, ["setup.py", "pyproject.toml"]))
        fix = "give --source-subdir the folder that has one, or leave out --build-system"
        raise refusal("unsupported-source", f"{top} has no {wanted}", fix)
    if not (native or is_package):
        raise _unknown_build_system(top, listing)
    if not (native and is_package):
        return native[0] if native else "pip", next((kind for kind in native[1:] if kind != "make"), None)
    package = with_python_project(Source(listing.root, ".", "package"), top, listing)[0].python
    is_wrapper = native == ["make"] and not re.search(r"\$[({](CC|CXX|NVCC|FC)\b|nvcc", read_text(f"{top}/Makefile"))
    if is_wrapper or (package and package.is_native and not (native[0] == "cmake" and stands_alone(top, listing))):
        return "pip", None
    return ("pip", native[0]) if package and package.is_native and wish.is_for_python else (native[0], "pip")


def _check_is_folder(typed: str, root: str, top: str) -> None:
    if not os.path.isdir(root):
        problem = "is not a directory" if os.path.exists(root) else "does not exist"
        raise refusal("source-missing", f"the source {typed} {problem}", "give the project's top directory")
    if not (is_within(top, root) and os.path.isdir(top)):
        problem = f"is outside the source {root}" if os.path.isdir(top) else "is no directory"
        raise refusal("source-missing", f"{top} {problem}", "give --source-subdir a folder in the source")


def _unknown_build_system(top: str, listing: Listing) -> FindingError:
    folders = (f"{listing.root}/{name}" for name in sorted(os.listdir(listing.root)))
    below = [folder for folder in folders if _build_systems(folder) or is_python_package(folder)]
    scripts = [name for name in ("build.sh", "install.sh", "compile.sh", "make.sh") if os.path.isfile(f"{top}/{name}")]
    fix = "say how it is built: --command 'SHELL', which installs into $PREFIX"
    if scripts:
        fix = f"add --command 'bash {scripts[0]}', with whatever tells it to install into $PREFIX"
    elif below:
        fix = f"add --source-subdir {shlex.quote(listing.relative(below[0]))}"
    files = "CMakeLists.txt, setup.py, pyproject.toml, meson.build, configure or Makefile"
    return refusal("unsupported-source", f"{top} has no {files}", fix)
