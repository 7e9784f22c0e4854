"""Send a tree: its listing, and then as one stream the files that the login node lacks."""

from __future__ import annotations

import hashlib
import json
import os
import socket
import stat
import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from hpcinstall.findings import Finding, FindingError
from hpcinstall.remote.link import Link
from hpcinstall.remote.local_trees import LocalTree
from hpcinstall.remote.transport import User
from hpcinstall.remote.wire import Kind

_PIECE = 256 * 1024


class Parcel:
    def __init__(self, tree: LocalTree, label: str) -> None:
        self._tree, self._label = tree, label

    @cached_property
    def listing(self) -> dict[str, tuple[str, str]]:
        return {name: self._entry(name) for name in (*self._tree.names, *self._tree.made_up)}

    def send(self, link: Link, host: str, user: User) -> str:
        """Returns its root there."""
        tree = self._tree
        key = hashlib.sha256(ascii((socket.gethostname().partition(".")[0], tree.identity)).encode()).hexdigest()[:12]
        link.wire.send_json(Kind.TREE, {"key": key, "name": tree.root.name or "source", "files": self.listing})
        wanted = _answer(link, host)
        total, done = sum(map(self._size, wanted)), 0
        amount = f"{total / 2**20:.1f} MiB" if total >= 2**20 else f"{total / 2**10:.1f} KiB"
        user.say(f"sending {self._label}: {len(wanted)} of {len(self.listing)} files, {amount}")
        for name in wanted:
            for piece in self._content(name):
                link.wire.send(Kind.CONTENT, zlib.compress(piece, 3))
                user.show_sending(self._label, done := min(done + len(piece), total - 1), total)
                if link.has_news(0):  # it can only be bad
                    _answer(link, host)
            link.wire.send(Kind.CONTENT)
        user.show_sending(self._label, total, total)
        return str(_answer(link, host))

    def _entry(self, name: str) -> tuple[str, str]:
        path = self._tree.root / name
        mode = 0 if name in self._tree.made_up else path.lstat().st_mode
        if stat.S_ISLNK(mode):
            return "link", os.readlink(path).replace(os.sep, "/")
        if stat.S_ISDIR(mode):
            return "folder", ""
        digest, start = hashlib.sha256(), b""
        for piece in self._content(name):
            digest.update(piece)
            start = start or piece[:2]
        is_program = start == b"#!" if os.name == "nt" else mode & stat.S_IXUSR
        return "program" if is_program else "file", digest.hexdigest()

    def _size(self, name: str) -> int:
        return len(self._tree.made_up[name]) if name in self._tree.made_up else (self._tree.root / name).stat().st_size

    def _content(self, name: str) -> Iterator[bytes]:
        if name in self._tree.made_up:
            yield self._tree.made_up[name]
            return
        with (self._tree.root / name).open("rb") as file:
            if name in self._tree.with_crlf:
                yield file.read().replace(b"\r\n", b"\n")
            yield from iter(lambda: file.read(_PIECE), b"")


def _answer(link: Link, host: str) -> Any:
    kind, payload = link.wire.receive()
    value = json.loads(payload)
    if kind == Kind.FAILED:
        raise FindingError(Finding(**{**value, "message": f"on {host}, {value['message']}"}))
    return value
