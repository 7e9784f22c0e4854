"""The steps that a job script calls, by stage. Each imports what it needs when it runs, for pyelftools is slow.

They use argparse, since a node has no click.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from typing import Optional

from hpcinstall.findings import Finding

Arguments = argparse.Namespace
Step = Callable[[Arguments], Optional[Sequence[Finding]]]

PARSER = argparse.ArgumentParser(prog="steps.pyz")
_STEPS = PARSER.add_subparsers(required=True)
FOR_PIP = "--python --pip"


def step(options: str = "", rest: str | None = None, **positional: Callable[[str], object]) -> Callable[[Step], Step]:
    """Makes a function the step of its name. Each option may be repeated; `rest` takes the remaining arguments."""

    def register(function: Step) -> Step:
        parser = _STEPS.add_parser(function.__name__.replace("_", "-"))
        parser.set_defaults(step=function)
        for name, kind in positional.items():
            parser.add_argument(name, type=kind)
        for option in options.split():
            parser.add_argument(option, action="append", default=[])
        if rest:
            parser.add_argument(rest, nargs="+")
        return function

    return register


def listed(text: str) -> list[str]:
    return [item for item in text.split(",") if item]


def pairs(texts: Sequence[str]) -> dict[str, str]:
    return dict(text.split("=", 1) for text in texts)


def one(values: Sequence[str]) -> str:
    """Of an option that is given at most once."""
    return "".join(values)
