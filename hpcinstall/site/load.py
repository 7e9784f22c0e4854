"""Read the shipped defaults, and lay the config of --site over them."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import cattrs
import yaml

from hpcinstall.findings import FindingError, refusal
from hpcinstall.shipped_files import SITE_CONFIGS
from hpcinstall.site.model import Site
from hpcinstall.slurm.model import parse_minutes

_LARGEST_FILE = 1024 * 1024


def load_site(name_or_file: str | None) -> Site:
    path = SITE_CONFIGS / "generic.yaml"
    settings = _read(path)
    if name_or_file:
        path = _locate(name_or_file)
        settings = _overlay(settings, _read(path))
    converter = cattrs.Converter(forbid_extra_keys=True)
    converter.register_structure_hook(str, _text)
    converter.register_structure_hook(bool, lambda value, _: {"true": True, "false": False}[value.lower()])
    converter.register_structure_hook_func(lambda kind: kind == tuple[str, ...], _texts)
    try:
        site = converter.structure(settings, Site)
    except cattrs.BaseValidationError as error:
        raise _bad_config(path, "\n".join(cattrs.transform_error(error))) from None
    if parse_minutes(site.job.time) is None:
        raise _bad_config(path, f"job.time is {site.job.time!r}, and should be minutes, HH:MM:SS or DAYS-HH")
    for nodes in site.nodes:
        try:
            _ = nodes.gpu_archs
        except ValueError as error:
            raise _bad_config(path, str(error)) from None
    for rule in site.explain_rules:
        for phrase in rule.when or ("",):
            if not re.search(r"[A-Za-z]{3}", re.sub(r"\{\w+\}", "", phrase)) or len(
                set(names := re.findall(r"\{\w*\}", phrase))
            ) < len(names):
                raise _bad_config(
                    path, f"the rule {rule.id} needs phrases with a word in them and no {{name}} twice: {phrase!r}"
                )
    return site


def _locate(name_or_file: str) -> Path:
    shipped = {path.stem: path for path in SITE_CONFIGS.glob("*.yaml")}
    path = shipped.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise refusal(
            "bad-config",
            f"{name_or_file} is neither a file nor a shipped site config",
            f"give --site a YAML file, or one of: {', '.join(sorted(shipped))}",
        )
    return path


def _read(path: Path) -> dict[str, Any]:
    if path.stat().st_size > _LARGEST_FILE:
        raise _bad_config(path, "it is larger than 1 MiB")
    try:
        # BaseLoader leaves every value as text, so 2:00:00 is not 7200 and the account 0123 is not 83.
        settings = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise _bad_config(path, str(error)) from None
    if not isinstance(settings, dict) or settings.get("format") != "1":
        raise _bad_config(path, "it needs the line `format: 1`, the only format that this hpcinstall reads")
    return settings


def _overlay(base: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in top.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _overlay(base[key], value)
        elif value != "":  # a key with nothing after it keeps the default
            merged[key] = value
    return merged


def _text(value: object, _: type) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _texts(value: object, _: type) -> tuple[str, ...]:
    """One needs no list around it."""
    return tuple(_text(item, str) for item in (value if isinstance(value, list) else [value]))


def _bad_config(path: Path, reason: str) -> FindingError:
    return refusal("bad-config", f"cannot read the site config {path}\n{reason}", "mend it; see docs/site-configs.md")
