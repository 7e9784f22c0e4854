"""The system's ssh as the transport, for all that paramiko lacks. It uses an open master connection by itself."""

from __future__ import annotations

import os
import re
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from threading import Thread
from typing import BinaryIO

from hpcinstall.findings import FindingError
from hpcinstall.remote import failures
from hpcinstall.remote.ssh_config import Host, Route
from hpcinstall.remote.transport import Stream, User

# A question that is answered with the echo on. Any other open line may be a login script's.
_OPEN_QUESTION = re.compile(r"(\(yes/no.*\?|Please type 'yes'.*:|\(\S+@\S+\) .*|(?i:code|token|otp|option).*:) *\Z")
_LONG_WAIT_S = 3
_CAUSES = (
    (r"Could not resolve hostname|Name or service not known", failures.unknown_name),
    (r"Host key verification failed", failures.unknown_key),
    (r"Permission denied \(|Too many authentication failures", failures.login_refused),
    (r"timed out", failures.timed_out),
)


class SystemSsh:
    def __init__(self, route: Route, env: Mapping[str, str]) -> None:
        self._ssh, self._host, self._env = route.ssh, route.hops[-1], env

    def open(self, command: str, user: User) -> Stream:
        host = self._host
        options = ["RemoteCommand=none", "ClearAllForwardings=yes", "ServerAliveInterval=30"]
        options += [f"ConnectTimeout={host.patience_s}"]
        # A master that ends with this command would take others' sessions with it.
        options += [] if host.is_on("controlpersist") else ["ControlMaster=no"]
        # With `no`, ssh would go on although the key has changed.
        options += [] if host.is_on("stricthostkeychecking") else ["StrictHostKeyChecking=accept-new"]
        line = [*self._ssh, "-T", "-x", *(f"-o{option}" for option in options), *host.arguments, command]
        stream = (_OnTheConsole if sys.platform == "win32" else _OnItsOwnTerminal)(line, self._env)
        try:
            stream.get_in(host, user)
            if not stream.has_begun():
                raise _cause(host, stream.complaints())
        except BaseException:
            stream.close()
            raise
        return stream


def _cause(host: Host, said: str) -> FindingError:
    if re.search("IDENTIFICATION HAS CHANGED|REVOKED HOST KEY", said):
        shown = "\n".join(re.findall(r"^(?:SHA256:|Offending).*", said, re.MULTILINE))
        name, file = re.search(r"ost key for (\S+) ", said), re.search(r"Offending .* in (.*):\d+", said)
        return failures.changed_key(
            host.alias, shown, name[1] if name else host.key_name, file[1] if file else "~/.ssh/known_hosts"
        )
    failure = next((failure for pattern, failure in _CAUSES if re.search(pattern, said)), None)
    is_of_ssh = re.search(r"^(ssh|kex_\w+|channel \d+): |Connection (closed|reset)", said, re.MULTILINE)
    return (failure or (failures.unreachable if is_of_ssh else failures.shell_ended))(host.alias, said)


class _Pipes:
    _to: BinaryIO
    _from: BinaryIO
    _listener: Thread
    _said = ""
    _first = b""

    def has_begun(self) -> bool:
        self._first = os.read(self._from.fileno(), 65536)
        if not self._first:
            self._listener.join(2)  # for its last words
        return bool(self._first)

    def read(self) -> bytes:
        first, self._first = self._first, b""
        return first or os.read(self._from.fileno(), 65536)

    def write(self, data: bytes) -> None:
        self._to.write(data)
        self._to.flush()

    def complaints(self) -> str:
        return self._said.replace("\r", "")

    def _hear(self, text: str) -> None:
        self._said = (self._said + text)[-8000:]


class _OnItsOwnTerminal(_Pipes):
    """There our Ctrl-C does not reach it, and each question is seen, also a jump host's. The data goes by pipes."""

    def __init__(self, line: Sequence[str], env: Mapping[str, str]) -> None:
        import pexpect

        with tempfile.TemporaryDirectory() as folder:
            os.mkfifo(f"{folder}/in")
            os.mkfifo(f"{folder}/out")
            self._child = pexpect.spawn(
                "/bin/sh",
                ["-c", 'exec "$@" <"$0/in" >"$0/out"', folder, *line],
                env=env,
                encoding="utf-8",
                codec_errors="replace",
                ignore_sighup=True,  # a master that persists outlives this terminal
            )
            self._to, self._from = open(f"{folder}/in", "wb"), open(f"{folder}/out", "rb")  # noqa: SIM115
        self._child.ptyproc.delayafterclose = self._child.ptyproc.delayafterterminate = 0.005
        self._listener = Thread(target=self._listen, daemon=True)

    def get_in(self, host: Host, user: User) -> None:
        """Pass on questions until the command writes, or ssh ends."""
        unshown, since = "", time.monotonic()
        while self._from not in (ready := select.select([self._from, self._child.child_fd], [], [], 0.05)[0]):
            if ready:
                unshown += self._read_terminal().replace("\r", "")
                continue
            is_secret = not self._child.getecho()
            if unshown.strip() and not unshown.endswith("\n") and (is_secret or _OPEN_QUESTION.search(unshown)):
                if not user.can_answer:
                    is_about_key = "fingerprint" in unshown
                    raise (failures.unknown_key if is_about_key else failures.nobody_to_ask)(host.alias, unshown)
                self._child.sendline(answer := user.ask(unshown.lstrip("\n"), is_secret))
                if not is_secret and answer:
                    self._child.readline()  # its echo
                unshown, since = "", time.monotonic()
            elif unshown.endswith("\n") and user.can_answer and time.monotonic() - since > _LONG_WAIT_S:
                if unshown.strip():
                    user.say(unshown.strip())  # such as: touch the key, or open this page
                unshown = ""
        self._listener.start()

    def close(self) -> None:
        with suppress(OSError):
            self._to.close()
        if self._child.isalive():
            self._child.kill(15)

    def _read_terminal(self) -> str:
        import pexpect

        with suppress(pexpect.EOF, pexpect.TIMEOUT):
            self._hear(text := self._child.read_nonblocking(4096, timeout=0))
            return str(text)
        return ""

    def _listen(self) -> None:
        with suppress(OSError):  # how a terminal ends
            while data := os.read(self._child.child_fd, 4096):
                self._hear(data.decode(errors="replace"))


class _OnTheConsole(_Pipes):
    """Windows has no terminals for pexpect, and its ssh asks on the console by itself."""

    def __init__(self, line: Sequence[str], env: Mapping[str, str]) -> None:
        self._line, self._env = list(line), env

    def get_in(self, host: Host, user: User) -> None:
        self._line[1:1] = [] if user.can_answer else ["-oBatchMode=yes"]
        pipe, apart = subprocess.PIPE, getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # from our Ctrl-C
        self._process = subprocess.Popen(
            self._line, env=self._env, stdin=pipe, stdout=pipe, stderr=pipe, creationflags=apart
        )
        self._to, self._from = self._process.stdin, self._process.stdout  # type: ignore[assignment]
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()

    def close(self) -> None:
        with suppress(OSError):
            self._to.close()
        self._process.terminate()

    def _listen(self) -> None:
        assert self._process.stderr
        while data := os.read(self._process.stderr.fileno(), 4096):
            self._hear(data.decode(errors="replace"))
