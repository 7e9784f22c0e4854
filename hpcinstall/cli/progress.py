"""A job's stage and progress: one live line on a terminal, and plain lines anywhere else."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from hpcinstall.cli.output import Output

if TYPE_CHECKING:
    from rich.progress import Progress


class Display(Protocol):
    def line(self, text: str) -> None: ...

    def stage(self, name: str | None, counts: tuple[int, int] | None) -> None: ...


class PlainLines:
    """A line for each stage, and for each tenth of the build."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._shown: tuple[str | None, int | None] = (None, None)

    def line(self, text: str) -> None:
        self._output.say(text)

    def stage(self, name: str | None, counts: tuple[int, int] | None) -> None:
        tenth = counts[0] * 10 // max(counts[1], 1) if counts else None
        if name and name != self._shown[0]:
            self.line(name)
            self._shown = (name, None)
        if counts and tenth != self._shown[1]:
            self.line(f"{name} {counts[0]}/{counts[1]}")
            self._shown = (name, tenth)


class LiveBar:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._stage: str | None = None
        self._task = progress.add_task("waiting", total=None, counts="")

    def line(self, text: str) -> None:
        self._progress.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def stage(self, name: str | None, counts: tuple[int, int] | None) -> None:
        if name != self._stage:
            self._stage = name
            self._progress.remove_task(self._task)
            self._task = self._progress.add_task(name or "waiting", total=None, counts="")
        if counts:
            done, total = counts
            self._progress.update(self._task, completed=done, total=total, counts=f"{done}/{total}", refresh=True)


@contextmanager
def progress_display(output: Output) -> Iterator[Display]:
    stream = sys.stderr if output.as_json else sys.stdout
    if stream.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        console = Console(file=stream)
        if not console.is_dumb_terminal:
            columns = ("{task.description}", BarColumn(), "{task.fields[counts]}", TimeElapsedColumn())
            with Progress(*columns, console=console, transient=True, refresh_per_second=4) as progress:
                yield LiveBar(progress)
            return
    yield PlainLines(output)
