"""The copy of hpcinstall that goes with a plan, so that an upgrade never changes a queued job."""

from __future__ import annotations

import io
import zipfile
from pathlib import Path

import elftools

from hpcinstall.shipped_files import PACKAGE

_ENTRY_POINT = "from hpcinstall.job.main import main\n\nmain()\n"


def steps_archive() -> bytes:
    """A zip application of plain Python source, for any CPU and any Python from 3.9 on."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        archive.writestr("__main__.py", _ENTRY_POINT)
        for package in (PACKAGE, Path(elftools.__file__).parent):
            for file in sorted(package.rglob("*.py")):
                archive.write(file, file.relative_to(package.parent))
    return buffer.getvalue()
