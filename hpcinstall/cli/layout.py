"""Fit text to a terminal. In a pipe or a file, each fact keeps its one line."""

from __future__ import annotations

import os
import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from typing import TextIO

# What is meant to be copied is never broken: anything quoted, a command, and an option with its value.
_PROGRAM = r"(hpcinstall (?!is|does|has|needs)|(module|sbatch|scontrol|pip|export|ssh-keygen|git|conda) )"
_COMMAND = rf"(?<=[:;] ){_PROGRAM}[^;]*(; module [^;]*)*"
_WHOLE = re.compile(rf"`[^`]*`|(?<!\S)'[^']*'|{_COMMAND}|(?<!\S)--?[a-zA-Z][\w-]* [^\s-]")
_QUOTED_FROM_A_LOG = re.compile(r" +\d+: ")
_WIDEST_LABEL = 32
_LABEL = re.compile(rf" *fix: |.{{,{_WIDEST_LABEL - 2}}}  (?=\S)")


def width_of(stream: TextIO) -> int | None:
    return (os.get_terminal_size(stream.fileno()).columns or None) if stream.isatty() else None


def fitted(text: str, width: int | None) -> str:
    return "\n".join(_wrapped(line, width) if width and len(line) > width else line for line in text.split("\n"))


def _wrapped(line: str, width: int) -> str:
    """It goes on below its last column, or its label."""
    if _QUOTED_FROM_A_LOG.match(line):
        return line
    glued = _WHOLE.sub(lambda whole: whole[0].replace(" ", "\0"), line)
    label = _LABEL.match(glued)
    indent = " " * (label.end() + 2 * (not label[0].strip()) if label else 2)
    lines = textwrap.wrap(glued, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return "\n".join(lines).replace("\0", " ")


def heading(*titles: str) -> list[Sequence[str]]:
    """A first row, for a person."""
    return [[title.upper() for title in titles]] * sys.stdout.isatty()


def table(rows: Sequence[Sequence[str]], indent: str = "  ") -> Iterator[str]:
    """The text of each row. A cell that a terminal has no room for goes on a line of its own."""
    room = width_of(sys.stdout)
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        line, cells = indent, list(zip(row, widths))
        while cells and not (room and len(line) > _WIDEST_LABEL and len(line + cells[0][0]) > room):
            cell, width = cells.pop(0)
            line += cell.ljust(width + 2)
        yield f"\n{indent}    ".join([line.rstrip(), *(cell for cell, _ in cells if cell)])
