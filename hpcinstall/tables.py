"""The data tables that ship with hpcinstall."""

from __future__ import annotations

from typing import TypeVar

import cattrs
import yaml

from hpcinstall.folders import PACKAGE

T = TypeVar("T")

# PyYAML is many times faster with libyaml, which a copy of plain Python files lacks.
FAST_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_converter = cattrs.Converter(forbid_extra_keys=True)


def load_table(relative_path: str, shape: type[T]) -> T:
    """Read one of the package's YAML tables into its dataclasses."""
    return _converter.structure(yaml.load((PACKAGE / relative_path).read_bytes(), FAST_LOADER), shape)
