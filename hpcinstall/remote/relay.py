"""Run one command over a link, with this machine's streams as its own."""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from threading import Thread
from typing import Any

from hpcinstall.remote import terminal
from hpcinstall.remote.link import ConnectionLostError, Link
from hpcinstall.remote.wire import BEAT_S, Kind

_SILENCE_S = 9 * BEAT_S


class Relay:
    """It outlasts a link, so that the next one can go on."""

    def __init__(self, holds_stdout: bool, input_file: int | None, env: Mapping[str, str]) -> None:
        """Output that is held appears whole or not at all. `input_file` is read in place of standard input."""
        self.resume: list[str] | None = None  # the command that goes on from here
        self.names_a_command = False  # in its output
        self._repeats = False  # whether that prints again what was printed
        self._holds_stdout, self._input_file, self._env = holds_stdout and not os.isatty(1), input_file, env
        self._printed = self._interrupts = 0

    def run(self, link: Link, arguments: Sequence[object]) -> int:
        streams = terminal.description(self._env)
        streams["terminals"][0] &= self._input_file is None
        streams["is_one_stream"] &= not self._holds_stdout
        home = os.path.expanduser("~").replace(os.sep, "/")
        link.wire.send_json(Kind.RUN, {"arguments": arguments, "home": home, **streams})
        link.patience_s = _SILENCE_S
        with ExitStack() as undo:
            undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, self._on_ctrl_c))
            return self._until_exit(link, streams["size"], undo)

    def _on_ctrl_c(self, *_: object) -> None:
        """The first is for the command. A second does not wait for it."""
        self._interrupts += 1
        if self._interrupts > 1:
            raise KeyboardInterrupt

    def _until_exit(self, link: Link, size: list[int], undo: ExitStack) -> int:
        held, passed_on = bytearray(), self._interrupts
        to_skip = self._printed if self._repeats else 0
        while True:
            if self._interrupts > passed_on:
                passed_on = self._interrupts
                link.wire.send(Kind.INTERRUPT)
            if size != (size := terminal.size()):
                link.wire.send_json(Kind.RESIZE, size)
            if not link.has_news(0.1):
                continue
            kind, payload = link.wire.receive()
            if kind == Kind.EXIT:
                _print(sys.stdout, held)
                return int(payload)
            if kind == Kind.NOTE:
                for note in payload.splitlines():
                    self._heed(json.loads(note), link, undo)
            elif kind == Kind.STDERR:
                _print(sys.stderr, payload)
            elif self._holds_stdout:
                held += payload
            else:
                new, to_skip = payload[to_skip:], max(0, to_skip - len(payload))
                self._printed += len(new)
                _print(sys.stdout, new)
            self.names_a_command |= b": hpcinstall " in payload

    def _heed(self, note: Mapping[str, Any], link: Link, undo: ExitStack) -> None:
        """Input is read only once the command asks for it: it may be meant for the next one."""
        if "resume" in note:
            self.resume, self._repeats = note["resume"], note.get("repeats", False)
            return
        pieces = terminal.pieces_of(self._input_file or 0)
        if note["reads"] == "keys" and os.isatty(0):
            undo.enter_context(terminal.passing_keys())
            pieces = terminal.typed_keys()
        Thread(target=_pass_on, args=(pieces, link), daemon=True).start()


def _pass_on(pieces: Iterable[bytes], link: Link) -> None:
    with suppress(ConnectionLostError):
        with suppress(OSError):
            for piece in pieces:
                link.wire.send(Kind.INPUT, piece)
        link.wire.send(Kind.INPUT)


def _print(stream: Any, data: bytes | bytearray) -> None:
    stream.buffer.write(data)
    stream.buffer.flush()
