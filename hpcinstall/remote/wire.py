"""The frames that the two ends exchange over one SSH command. Both run the same version, so nothing here is stored."""

from __future__ import annotations

import json
import struct
import threading
from collections.abc import Callable
from enum import IntEnum, auto
from typing import Any

MARK = "hpcinstall-says"  # begins each line of ours before the frames do; any other line is a login script's
BEAT_S = 5
_HEADER = struct.Struct("!BI")


class Kind(IntEnum):
    # From the laptop
    TREE = auto()  # a listing; the answer is WANTED
    CONTENT = auto()  # a compressed piece of the next wanted file; empty at its end
    RUN = auto()
    INPUT = auto()  # empty at its end
    INTERRUPT = auto()
    RESIZE = auto()
    # From the login node
    WANTED = auto()
    STORED = auto()
    FAILED = auto()  # a finding
    STDOUT = auto()
    STDERR = auto()
    NOTE = auto()
    BEAT = auto()
    EXIT = auto()


class Wire:
    def __init__(self, read: Callable[[int], bytes], write: Callable[[bytes], object]) -> None:
        """`read` gives as many bytes as it is asked for, and fewer only at the end."""
        self._read, self._write = read, write
        self._writing = threading.Lock()

    def send(self, kind: Kind, payload: bytes = b"") -> None:
        with self._writing:
            self._write(_HEADER.pack(kind, len(payload)) + payload)

    def send_json(self, kind: Kind, value: Any) -> None:
        self.send(kind, json.dumps(value).encode())

    def receive(self) -> tuple[int, bytes]:
        kind, size = _HEADER.unpack(self._exactly(_HEADER.size))
        return kind, self._exactly(size)

    def _exactly(self, size: int) -> bytes:
        if len(data := self._read(size)) < size:
            raise EOFError
        return data
