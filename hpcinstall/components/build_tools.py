"""CMake, and the other programs that drive a build."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Collection, Mapping

from hpcinstall.components.model import BuildTools
from hpcinstall.modules.model import split_path
from hpcinstall.process import run, which
from hpcinstall.versions import Version, is_older, numbers


def find_build_tools(
    env: Mapping[str, str], programs: Collection[str] = (), oldest_cmake: Version = (), is_for_pip: bool = False
) -> BuildTools:
    cmake, version = _cmake(env)
    if cmake and _came_with_a_package(cmake, is_for_pip):
        path = ":".join(folder for folder in split_path(env.get("PATH")) if folder != os.path.dirname(cmake))
        other, its_version = _cmake({**env, "PATH": path})
        if its_version and not is_older(its_version, oldest_cmake):
            cmake, version = other, its_version
    others = frozenset(program for program in programs if which(program, env))
    return BuildTools(cmake, version, which("ninja", env), which("make", env), others, which("ccache", env))


def _cmake(env: Mapping[str, str]) -> tuple[str | None, Version]:
    cmake = which("cmake", env) or which("cmake3", env)
    said = re.search(r"\s(\d+(\.\d+)+)", run([cmake, "--version"], env).stdout) if cmake else None
    return cmake, numbers(said[1] if said else None)


def _came_with_a_package(cmake: str, is_for_pip: bool) -> bool:
    """PyTorch brings the newest CMake into a venv unasked. pip marks what the user named as REQUESTED."""
    prefix = os.path.dirname(os.path.dirname(cmake))
    records = glob.glob(f"{glob.escape(prefix)}/lib/python*/site-packages/cmake-*.dist-info")
    if is_for_pip:
        return bool(records) or os.path.isfile(f"{prefix}/pyvenv.cfg")
    return bool(records) and not os.path.exists(f"{records[0]}/REQUESTED")
