"""The copy of hpcinstall that goes with a plan, so that an upgrade never changes a queued job."""

from __future__ import annotations

import io
import zipfile
from pathlib import Path

import archspec
import elftools

from hpcinstall.folders import PACKAGE

_ENTRY_POINT = "from hpcinstall.job.main import main\n\nmain()\n"


def step_files() -> dict[str, bytes]:
    """archspec cannot read its table from an archive, so that lies beside it, where ARCHSPEC_CPU_DIR points."""
    table = Path(archspec.__file__).parent / "json/cpu/microarchitectures.json"
    return {"steps.pyz": _archive(), table.name: table.read_bytes()}


def _archive() -> bytes:
    """A zip application of plain Python source, for any CPU and any Python from 3.9 on."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        archive.writestr("__main__.py", _ENTRY_POINT)
        for package in (PACKAGE, Path(archspec.__file__).parent, Path(elftools.__file__).parent):
            files = list(package.rglob("*.py"))
            # A package with no __init__.py is found only by its folder's own entry.
            folders = {folder for file in files for folder in file.parents if folder.is_relative_to(package)}
            for file in sorted([*folders, *files]):
                archive.write(file, file.relative_to(package.parent))
    return buffer.getvalue()
