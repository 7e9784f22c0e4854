"""Log in through paramiko with what the host takes: keys, then its own questions, then a password; or several."""

from __future__ import annotations

import os
import queue
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, suppress
from functools import partial
from threading import Thread
from typing import Any

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from paramiko.pkey import PublicBlob, UnknownKeyType

from hpcinstall.files import read_text
from hpcinstall.remote.failures import login_refused, nobody_to_ask
from hpcinstall.remote.ssh_config import Host
from hpcinstall.remote.transport import User

_METHODS = ("publickey", "keyboard-interactive", "password")
_TRIES = 3
_UNUSABLE = (TypeError, ValueError, OSError, paramiko.SSHException, UnknownKeyType, UnsupportedAlgorithm)

# What it is, for a message; and the try itself, which returns the methods that must still follow.
Attempt = tuple[str, Callable[[], Any]]


class Keys:
    """A key that was unlocked is kept in memory, for the next host and for reconnecting."""

    def __init__(self) -> None:
        self._loaded: dict[str, paramiko.PKey | None] = {}

    def for_host(self, host: Host, agent: paramiko.Agent, user: User) -> Iterator[tuple[str, paramiko.PKey]]:
        """Those that need no passphrase come first."""
        files = [file for file in host.files("identityfile") if os.path.isfile(file)]
        in_agent = {b64encode(key.blob).decode(): _AgentsKey(agent, key.blob) for key in agent.get_keys()}
        locked = []
        for file in files:
            public = {word for end in ("", ".pub", "-cert.pub") for word in read_text(file + end).split()[1:2]}
            held = [in_agent.pop(word) for word in public if word in in_agent]
            if self._load(file, None) or held:
                yield from _with_certificates(file, [*held, self._loaded.get(file)], host)
            elif "PRIVATE KEY" in read_text(file):
                locked.append(file)
        if not host.is_on("identitiesonly"):
            yield from (("the agent's keys", key) for key in in_agent.values())
        for file in locked:
            if not user.can_answer and file == locked[-1]:
                raise nobody_to_ask(host.alias, f"the key {file} has a passphrase")
            for _ in range(_TRIES * user.can_answer):
                passphrase = user.ask(f"Enter passphrase for key '{file}': ", is_secret=True)
                if not passphrase or self._load(file, passphrase.encode()):
                    break
            yield from _with_certificates(file, [self._loaded.get(file)], host)

    def _load(self, file: str, passphrase: Any) -> bool:
        if not self._loaded.get(file):
            with suppress(*_UNUSABLE):
                self._loaded[file] = key = paramiko.PKey.from_path(file, passphrase)
                key.public_blob = None  # each certificate is tried by itself
        return bool(self._loaded.get(file))


class _AgentsKey(paramiko.AgentKey):
    """paramiko's own would show a certificate as its bare key."""

    def __init__(self, agent: paramiko.Agent, blob: bytes) -> None:
        super().__init__(agent, blob)
        self.public_blob = PublicBlob(self.name, blob) if "-cert-" in self.name else None  # type: ignore[assignment]

    def asbytes(self) -> bytes:
        return self.blob


def _with_certificates(
    file: str, keys: Sequence[paramiko.PKey | None], host: Host
) -> Iterator[tuple[str, paramiko.PKey]]:
    """`keys` are the forms of one key, from its file and the agent. A host allows only a few tries."""
    key = min(filter(None, keys), key=lambda key: not key.public_blob, default=None)
    if not key:
        return
    own = key.public_blob
    for certificate in () if own else filter(os.path.isfile, (*host.files("certificatefile"), f"{file}-cert.pub")):
        try:
            with suppress(*_UNUSABLE):
                key.public_blob = PublicBlob.from_file(certificate)
                yield certificate, key
        finally:
            key.public_blob = None
    yield file, key
    yield from ((file, bare) for bare in filter(None, keys) if own and not bare.public_blob)


def log_in(transport: paramiko.Transport, host: Host, keys: Keys, user: User) -> None:
    try:
        allowed = transport.auth_none(host.user)
    except paramiko.BadAuthenticationType as answer:
        allowed = list(answer.allowed_types)
    wished = (host.get("preferredauthentications") or ",".join(_METHODS)).split(",")
    turned_off = {"publickey": "pubkey", "keyboard-interactive": "kbdinteractive", "password": "password"}
    wished = [m for m in wished if m in _METHODS and host.get(f"{turned_off[m]}authentication") not in ("no", "false")]
    tried: list[str] = []
    with closing(paramiko.Agent()) as agent:
        attempts = {method: _attempts(method, transport, host, keys, agent, user) for method in wished}
        while transport.is_active() and not transport.is_authenticated():
            attempt = next((each for method in wished if method in allowed for each in attempts[method]), None)
            if not attempt:
                break
            tried.append(attempt[0])
            try:
                allowed = attempt[1]()
            except paramiko.BadAuthenticationType as answer:
                allowed = list(answer.allowed_types)
            except paramiko.AuthenticationException:
                pass
    if not transport.is_authenticated():
        said = f"as {host.user}, with {', '.join(dict.fromkeys(tried)) or 'no key'}; it takes {', '.join(allowed)}"
        raise login_refused(host.alias, said)


def _attempts(
    method: str, transport: paramiko.Transport, host: Host, keys: Keys, agent: paramiko.Agent, user: User
) -> Iterator[Attempt]:
    if method == "publickey":
        for name, key in keys.for_host(host, agent, user):
            yield name, partial(transport.auth_publickey, host.user, key)
        return
    for _ in range(_TRIES):
        if not user.can_answer or host.is_on("batchmode"):
            raise nobody_to_ask(host.alias, "it asks for a password or a code")
        if method == "password":
            password = user.ask(f"{host.user}@{host.name}'s password: ", is_secret=True)
            yield "a password", partial(transport.auth_password, host.user, password, fallback=False)
        else:
            yield "your answers", partial(_converse, transport, host, user)


def _converse(transport: paramiko.Transport, host: Host, user: User) -> list[str]:
    """paramiko asks from a thread of its own, which Ctrl-C would not reach. So its questions are brought here."""
    rounds: queue.Queue[tuple[str, Sequence[tuple[str, bool]], Future[list[str]]] | None] = queue.Queue()
    outcome: Future[list[str]] = Future()

    def hand_over(title: str, instructions: str, questions: Sequence[tuple[str, bool]]) -> list[str]:
        answers: Future[list[str]] = Future()
        rounds.put((f"{title}\n{instructions}".strip(), questions, answers))
        return answers.result()

    def authenticate() -> None:
        try:
            outcome.set_result(transport.auth_interactive(host.user, hand_over))
        except Exception as error:
            outcome.set_exception(error)
        rounds.put(None)

    Thread(target=authenticate, daemon=True).start()
    for text, questions, answers in iter(rounds.get, None):
        try:
            if text:
                user.say(text)
            answers.set_result([user.ask(question, is_secret=not is_shown) for question, is_shown in questions])
        finally:
            answers.cancel()
    return outcome.result()
