"""Where a staged install lies."""

from __future__ import annotations

import os
from pathlib import Path


def staged_prefix(staging: Path, prefix: Path) -> Path:
    """Where DESTDIR=staging put the prefix's files. `staging` is / for files that are in their place already."""
    return staging / prefix.relative_to("/")


def staged_files(root: Path) -> list[Path]:
    """Every file and link below root, links to folders included."""
    found = (Path(folder, name) for folder, subfolders, names in os.walk(root) for name in subfolders + names)
    return sorted(path for path in found if path.is_symlink() or not path.is_dir())
