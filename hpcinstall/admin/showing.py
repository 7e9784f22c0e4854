"""`site list` and `site show`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Optional, Union

from hpcinstall.site.load import Here, find_configs, site_tree
from hpcinstall.site.project import project_tree
from hpcinstall.site.shapes import leaves
from hpcinstall.site.yaml_tree import read_tree


@dataclass(frozen=True)
class Listed:
    name: str
    title: Optional[str]
    file: str
    layer: str
    applies: bool


@dataclass(frozen=True)
class Value:
    key: str
    value: Union[str, list[str]]
    file: str
    line: int


def list_configs(option: str | None, env: Mapping[str, str]) -> list[Listed]:
    listed = []
    for config in find_configs(option, Here(env)):
        keys = read_tree(config.file).value
        title = keys["name"].value if isinstance(keys, dict) and "name" in keys else None
        listed.append(
            Listed(
                config.file.stem,
                title if isinstance(title, str) else None,
                str(config.file),
                config.layer,
                config.applies,
            )
        )
    return listed


def effective_values(option: str | None, source: str | None, env: Mapping[str, str]) -> list[Value]:
    """Those of a project's own file come last, with `project.` before their keys."""
    project = project_tree(source) if source else None
    found = [*leaves(site_tree(option, Here(env))), *(leaves(project, "project") if project else ())]
    return [
        Value(
            key,
            [str(i.value) for i in node.value] if isinstance(node.value, list) else str(node.value),
            str(node.file),
            node.line,
        )
        for key, node in found
        if key not in ("format", "project.format")
    ]
