"""Run a command as if the laptop's terminal and pipes were here."""

from __future__ import annotations

import fcntl
import json
import os
import select
import signal
import struct
import sys
import termios
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from hpcinstall.remote.wire import BEAT_S, Kind, Wire

# It takes the arguments, and a function that tells the laptop something.
Program = Callable[[list[str], Callable[..., None]], None]
_OUTPUT_MODES, _LOCAL_MODES = 1, 3  # in termios' list


class Command:
    def __init__(self, terminals: Sequence[bool], is_one_stream: bool, size: Sequence[int]) -> None:
        """`terminals` says which of the laptop's standard streams are one; `is_one_stream`, that it has 2>&1."""
        self._has_terminal = any(terminals)
        self._keyboard, terminal = os.openpty() if self._has_terminal else (-1, -1)
        self._outputs = {self._keyboard: Kind.STDOUT if terminals[1] else Kind.STDERR} if self._has_terminal else {}
        self._terminal = terminal
        self._resize(size)
        stdin, self._input = (terminal, self._keyboard) if terminals[0] else os.pipe()
        stdout = terminal if terminals[1] else self._pipe(Kind.STDOUT)
        stderr = terminal if terminals[2] else stdout if is_one_stream else self._pipe(Kind.STDERR)
        self._streams = [stdin, stdout, stderr]
        self._notes = self._pipe(Kind.NOTE)

    def run(self, program: Program, arguments: list[str], wire: Wire, closing: Sequence[int]) -> None:
        if not (pid := os.fork()):
            for descriptor in {*closing, *self._outputs, self._input}:
                os.close(descriptor)
            self._become(program, arguments)
        for descriptor in {*self._streams, self._notes}:
            os.close(descriptor)
        threading.Thread(target=self._obey, args=(wire, pid), daemon=True).start()
        try:
            self._relay(wire)
        except OSError:
            _signal(pid, signal.SIGHUP)
            return
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        wire.send_json(Kind.EXIT, status if status >= 0 else 128 - status)

    def _pipe(self, kind: Kind) -> int:
        ours, theirs = os.pipe()
        self._outputs[ours] = kind
        return theirs

    def _resize(self, size: Sequence[int]) -> None:
        if self._has_terminal:
            fcntl.ioctl(self._keyboard, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))

    def _become(self, program: Program, arguments: list[str]) -> NoReturn:
        os.setsid()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        for number, descriptor in enumerate(self._streams):
            os.dup2(descriptor, number)
        # Python made these for sshd's pipes.
        sys.stdin = open(0, closefd=False)  # noqa: SIM115
        sys.stdout = open(1, "w", buffering=1, errors="surrogateescape", closefd=False)  # noqa: SIM115
        usual = self._take_terminal()

        def tell(**note: Any) -> None:
            if note.get("reads") == "keys" and usual and os.isatty(0):
                termios.tcsetattr(self._terminal, termios.TCSADRAIN, usual)
            os.write(self._notes, json.dumps(note).encode() + b"\n")

        status = 0
        try:
            program(arguments, tell)
        except SystemExit as ending:
            status = int(ending.code or 0)
        except BaseException:
            traceback.print_exc()
            status = 1
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(status)

    def _take_terminal(self) -> list[Any] | None:
        """The laptop's own echoes and ends lines, until a command asks for keys. Returns the usual modes."""
        if not self._has_terminal:
            return None
        fcntl.ioctl(self._terminal, termios.TIOCSCTTY, 0)
        usual = termios.tcgetattr(self._terminal)
        quiet = list(usual)
        quiet[_OUTPUT_MODES] &= ~termios.OPOST
        quiet[_LOCAL_MODES] &= ~termios.ECHO
        termios.tcsetattr(self._terminal, termios.TCSANOW, quiet)
        return usual

    def _relay(self, wire: Wire) -> None:
        """Until the command has ended, which closes its notes, and all that it wrote is sent."""
        outputs = dict(self._outputs)
        while outputs:
            is_running = Kind.NOTE in outputs.values()
            ready = select.select(list(outputs), [], [], BEAT_S if is_running else 0.2)[0]
            if not (ready or is_running):
                return
            if not ready:
                wire.send(Kind.BEAT)
            for descriptor in ready:
                data = b""
                with suppress(OSError):  # how a terminal ends
                    data = os.read(descriptor, 65536)
                if data:
                    wire.send(outputs[descriptor], data)
                else:
                    del outputs[descriptor]

    def _obey(self, wire: Wire, pid: int) -> None:
        with suppress(EOFError, OSError):
            while True:
                kind, payload = wire.receive()
                if kind == Kind.INTERRUPT:
                    _signal(pid, signal.SIGINT)
                elif kind == Kind.RESIZE:
                    self._resize(json.loads(payload))
                else:
                    self._feed(payload)
        _signal(pid, signal.SIGHUP)  # as when a terminal is closed, which a job outlives

    def _feed(self, data: bytes) -> None:
        with suppress(OSError):  # the command has read enough
            if not data and self._input != self._keyboard:
                os.close(self._input)
                return
            data = data or b"\x04"
            while data:
                data = data[os.write(self._input, data) :]


def _signal(pid: int, number: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(pid, number)
