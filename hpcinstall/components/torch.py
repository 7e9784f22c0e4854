"""Find the PyTorch of the user's Python, without importing it: that takes seconds."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hpcinstall.components.model import Torch
from hpcinstall.components.providers import Surroundings
from hpcinstall.modules.model import split_path
from hpcinstall.process import run, which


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
