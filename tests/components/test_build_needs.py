"""The CMake that a build gets, and the packages outside the catalog."""

import pytest

from hpcinstall.components.build_tools import find_build_tools
from hpcinstall.components.prerequisites import absent_files
from tests.support.sites import compiler_script, empty


@pytest.mark.parametrize(
    ("marks", "oldest", "is_for_pip", "chosen"),
    [
        ([], (3, 13), False, (3, 25)),
        (["REQUESTED"], (3, 13), False, (4, 1)),
        (["REQUESTED"], (3, 13), True, (3, 25)),
        ([], (3, 28), True, (4, 1)),
    ],
)
def test_a_cmake_that_came_with_a_package(site, marks, oldest, is_for_pip, chosen):
    record = empty(*(f"lib/python3.11/site-packages/cmake-4.1.dist-info/{name}" for name in ["METADATA", *marks]))
    venv = site.files("venv", {"bin/cmake": compiler_script("cmake version 4.1"), **record})
    other = site.files("other", {"bin/cmake": compiler_script("cmake version 3.25")})
    assert find_build_tools({"PATH": f"{venv}/bin:{other}/bin"}, (), oldest, is_for_pip).cmake_version == chosen


def test_a_package_is_looked_for_wherever_cmake_would(site):
    site.module("a/1", empty("lib64/cmake/A/AConfig.cmake", "include/a/a.h", "lib64/liba.so.1"), PATH="bin")
    site.files("usr", empty("share/cmake-3.25/Modules/FindZLIB.cmake", "lib/x86_64-linux-gnu/pkgconfig/b.pc"))
    there = ["AConfig.cmake", "a.h", "liba.*", "ZLIBConfig.cmake", "b.pc"]
    absent = {"CConfig.cmake", "c.h", "libc.*", "c.pc"}
    assert absent_files([*there, *absent], None, site.surroundings()) == absent
