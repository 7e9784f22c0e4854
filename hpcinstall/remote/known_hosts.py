"""Check a host's key as ssh does. paramiko's own table knows no patterns, markers or second key of a type."""

from __future__ import annotations

import base64
import hashlib
import hmac
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from hpcinstall.files import read_text
from hpcinstall.remote.failures import changed_key, unknown_key
from hpcinstall.remote.transport import User

if TYPE_CHECKING:
    from hpcinstall.remote.ssh_config import Host

_LINE = re.compile(r"\s*(?:(@\S+)\s+)?([^#\s]\S*)\s+(\S+)\s+(\S+)")


@dataclass(frozen=True)
class KnownKey:
    marker: str | None
    kind: str
    base64: str
    file: str
    line: int


def known_keys(host: Host) -> Iterator[KnownKey]:
    for file in (*host.files("userknownhostsfile"), *host.files("globalknownhostsfile")):
        for number, line in enumerate(read_text(file).splitlines(), 1):
            if (entry := _LINE.match(line)) and _names(entry[2], host.key_name):
                yield KnownKey(entry[1], entry[3], entry[4], file, number)


def has_authority(host: Host) -> bool:
    return any(key.marker == "@cert-authority" for key in known_keys(host))


def check_key(host: Host, kind: str, blob: bytes, user: User) -> None:
    text = base64.b64encode(blob).decode()
    shown = f"it shows the {kind} key SHA256:{base64.b64encode(hashlib.sha256(blob).digest()).decode().rstrip('=')}"
    keys = list(known_keys(host))
    revoked = [key for key in keys if key.marker == "@revoked" and key.base64 == text]
    trusted = [key for key in keys if not key.marker]
    if not revoked and any(key.base64 == text for key in trusted):
        return
    if other := next(iter(revoked or trusted), None):
        where = f"line {other.line} of {other.file} {'revokes that' if revoked else 'has another'}"
        raise changed_key(host.alias, f"{shown}\n{where}", host.key_name, other.file)
    policy = (host.get("stricthostkeychecking") or "ask").lower()
    if policy in ("yes", "true"):
        raise unknown_key(host.alias, f"{shown}\nStrictHostKeyChecking forbids to ask")
    if policy == "ask":
        question = f"{host.key_name} is not known; {shown}\nDo you want to continue connecting (yes/no)? "
        if not (user.can_answer and user.ask(question, is_secret=False).strip().lower() in ("y", "yes")):
            raise unknown_key(host.alias, shown)
    for file in map(Path, host.files("userknownhostsfile")[:1]):
        file.parent.mkdir(mode=0o700, exist_ok=True)
        gap = "" if read_text(file)[-1:] in ("", "\n") else "\n"
        with file.open("a", encoding="utf-8") as stream:
            stream.write(f"{gap}{host.key_name} {kind} {text}\n")


def _names(patterns: str, name: str) -> bool:
    if patterns.startswith("|1|"):
        with suppress(ValueError):
            salt, digest = map(base64.b64decode, patterns[3:].split("|"))
            return hmac.digest(salt, name.encode(), "sha1") == digest
    fitting = [p for p in patterns.lower().split(",") if fnmatchcase(name.lower(), p.lstrip("!").replace("[", "[[]"))]
    return bool(fitting) and not any(pattern.startswith("!") for pattern in fitting)
