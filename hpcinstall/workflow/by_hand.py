"""`env`: the same environment that a job gets, for someone who runs the build themselves."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from hpcinstall.files import write_atomically
from hpcinstall.findings import Finding
from hpcinstall.planner.environment import build_environment
from hpcinstall.planner.features import choose_features
from hpcinstall.planner.inputs import Options, Survey
from hpcinstall.planner.locations import data_dir, digest
from hpcinstall.render.directory import write_links
from hpcinstall.render.text import toolchain_file
from hpcinstall.source.tree import read_source


def environment_by_hand(
    source_path: str | None, options: Options, survey: Survey, shell: Mapping[str, str]
) -> tuple[dict[str, str], tuple[Finding, ...]]:
    """The variables to export, and what is wrong. The toolchain file and links that they name are written."""
    switches: dict[str, str] = {}
    findings = survey.stack.findings
    source, features = None, None
    if source_path:
        source = read_source(source_path, options.source_subdir)
        choice = choose_features(source, survey.stack.components, options, options.gpu_archs)
        switches, findings = choice.defines, findings + choice.findings
        features = choice.features
    environment = build_environment(survey, options, source, features)
    archs = ";".join(f"{arch}-real" for arch in options.gpu_archs)

    # There is no command line of ours here, so the toolchain file carries the switches too.
    defines = {**({"CMAKE_CUDA_ARCHITECTURES": archs} if archs else {}), **switches, **options.defined}
    defines.pop("CMAKE_TOOLCHAIN_FILE", None)
    text = toolchain_file(environment, staged=False, forced=defines)
    toolchain = Path(data_dir(shell), "toolchains", f"{digest(text)}.cmake")
    toolchain.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(toolchain, text)
    write_links(environment)

    variables = {**options.environment, **environment.variables, "CMAKE_TOOLCHAIN_FILE": str(toolchain)}
    return {**variables, **({"CUDAARCHS": archs} if archs else {})}, findings
