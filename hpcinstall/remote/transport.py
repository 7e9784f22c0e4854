"""What the two transports have in common: each runs one command on a host, as a stream of bytes both ways."""

from __future__ import annotations

from typing import Protocol

CONNECT_S = 20  # unless ConnectTimeout is set


class Stream(Protocol):
    def read(self) -> bytes:
        """What has come, after waiting for some; empty at the end."""

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...

    def complaints(self) -> str:
        """The end of the command's standard error."""


class User(Protocol):
    """The person at the laptop."""

    @property
    def can_answer(self) -> bool: ...

    def say(self, text: str) -> None: ...

    def ask(self, question: str, is_secret: bool) -> str: ...

    def show_sending(self, name: str, done: int, total: int) -> None:
        """In bytes."""


class Transport(Protocol):
    def open(self, command: str, user: User) -> Stream:
        """It can be called again, after a connection is lost."""
