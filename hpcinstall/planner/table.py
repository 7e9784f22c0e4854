"""The schema of variables.yaml."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache

from hpcinstall.tables import load_table


@dataclass(frozen=True)
class Spellings:
    both: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    cmake: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ComponentSpellings(Spellings):
    vendors: dict[str, Spellings] = field(default_factory=dict)


@dataclass(frozen=True)
class CarryRules:
    always: str
    if_a_path: str
    never: str
    secret_name: str
    secret_value: str


@dataclass(frozen=True)
class VariableTable:
    components: dict[str, ComponentSpellings]
    library_names: dict[str, tuple[str, ...]]
    traces: dict[str, str]
    cmake_only: str  # a verbose regular expression
    carry: CarryRules


@cache
def variable_table() -> VariableTable:
    return load_table("planner/variables.yaml", VariableTable)
