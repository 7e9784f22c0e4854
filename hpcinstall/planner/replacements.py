"""Which of a project's fixed paths and GPU flags are replaced in the build's copy of it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from hpcinstall.planner.build import Build
from hpcinstall.planner.settings import fill, needs_no_help
from hpcinstall.source.model import FixedText


def replacements(build: Build, facts: Mapping[str, Mapping[str, str]]) -> Iterator[FixedText]:
    """Each with its value filled in. Such a path would mix the system's copy into the build, mostly in silence."""
    source, buildable = build.source, build.survey.abilities.gpu_archs
    if not source or (source.build_system == "cmake" and source.reaches_outside):  # that one has no copy
        return
    for fixed in source.fixed_text:
        found = build.used.get(fixed.component)
        if not found or needs_no_help(fixed.component, found):
            continue
        if fixed.gpu_arch:
            # nvcc would refuse it, and the job adds the target.
            if buildable and fixed.gpu_arch not in buildable and not source.needs_one_gpu_arch:
                yield fixed
        # A path that would need quoting cannot be put into a file whose language we do not write.
        elif (value := fill(fixed.value, facts[fixed.component]) or "") != fixed.text and re.fullmatch(
            r"[\w/.+@-]+", value
        ):
            yield FixedText(fixed.component, fixed.text, value, fixed.location)
