"""Find the PyTorch of the user's Python, without importing it: that takes seconds."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from hpcinstall.components.model import Search, Stack, Torch
from hpcinstall.components.providers import Surroundings
from hpcinstall.modules.model import split_path
from hpcinstall.process import run, which

_STANDARDS = {"201402": 14, "201703": 17, "202002": 20, "202302": 23}
_STATING_A_STANDARD = ("ATen/ATen.h", "torch/csrc/api/include/torch/all.h", "c10/util/C++17.h")


def with_torch(stack: Stack, around: Surroundings, headers: Collection[str]) -> Stack:
    """`headers` are those that the project includes."""
    torch = find_torch(around)
    if not torch:
        return stack
    disk, folders = around.disk, [f"{torch.root}/include", f"{torch.root}/include/torch/csrc/api/include"]
    texts = (disk.text(file) for name in _STATING_A_STANDARD if (file := disk.find(folders, name)))
    dates = (date for text in texts for date in re.findall(r"__cplusplus\s*<\s*(\d+)L.*\n\s*#\s*error", text))
    torch = replace(
        torch,
        cxx_standard=max(filter(None, map(_STANDARDS.get, dates)), default=None),
        lacks_headers=tuple(name for name in headers if disk.names(folders[0]) and not disk.find(folders, name)),
    )
    search = stack.searches.get("nccl", Search())
    if torch.cuda and not search.candidates:
        why = (
            f"the NCCL that PyTorch {torch.version} reports does not count: it is linked into torch's own libraries, "
            "with no nccl.h and no libnccl to build against"
        )
        stack = replace(
            stack, searches={**stack.searches, "nccl": replace(search, near_misses=(why, *search.near_misses))}
        )
    return replace(stack, torch=torch)


def find_torch(around: Surroundings) -> Torch | None:
    for folder in _import_path(around):
        if folder.startswith("/") and (file := around.disk.find([folder], "torch/version.py")):
            # Newer releases write `cuda: Optional[str] = '12.4'`.
            values = dict(re.findall(r"""^(\w+)(?::[^=\n]+)?\s*=\s*['"](.+?)['"]""", around.disk.text(file), re.M))
            return Torch(values.get("__version__", "?"), f"{folder}/torch", values.get("cuda"), values.get("hip"))
    return None


def _import_path(around: Surroundings) -> Iterator[str]:
    yield from split_path(around.env.get("PYTHONPATH"))
    for prefix in around.python_prefixes[:1]:
        yield from around.site_packages(prefix)
    # Only Python knows the rest: the user's own folder, a module's, and those that .pth files add.
    if python := which("python", around.env) or which("python3", around.env):
        # A relative entry may lead into the project, whose sitecustomize.py must not run.
        env = {name: value for name, value in around.env.items() if name != "PYTHONPATH"}
        yield from run([python, "-c", "import sys; print('\\n'.join(sys.path))"], env, timeout=10).stdout.splitlines()
