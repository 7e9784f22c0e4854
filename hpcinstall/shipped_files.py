"""The templates, site configs and data tables that ship with hpcinstall."""

from __future__ import annotations

from pathlib import Path
from typing import TypeVar

import cattrs
import yaml

T = TypeVar("T")

PACKAGE = Path(__file__).parent
# A wheel holds the two folders inside the package; a checkout has them beside it.
_ROOT = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent
TEMPLATES = _ROOT / "templates"
SITE_CONFIGS = _ROOT / "site-configs"

# PyYAML is many times faster with libyaml, which a copy of plain Python files lacks.
FAST_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_converter = cattrs.Converter(forbid_extra_keys=True)


def load_table(relative_path: str, shape: type[T]) -> T:
    """Read one of the package's YAML tables into its dataclasses."""
    return _converter.structure(yaml.load((PACKAGE / relative_path).read_bytes(), FAST_LOADER), shape)
