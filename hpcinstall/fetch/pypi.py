"""A package's source archive, from the index that the user's pip would ask. pip itself would run its setup.py."""

from __future__ import annotations

import configparser
import io
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name, parse_sdist_filename
from packaging.version import Version

from hpcinstall.fetch.archives import copy_url, download
from hpcinstall.fetch.snapshots import Tree
from hpcinstall.files import read_text
from hpcinstall.findings import FindingError, refusal
from hpcinstall.network import without_secrets

_USUAL_INDEX = "https://pypi.org/simple"


def fetch_sdist(typed: str, store: Path, env: Mapping[str, str]) -> Tree:
    """The newest that fits, which for NAME==VERSION is that one."""
    try:
        wanted = Requirement(typed.removeprefix("pypi:"))
    except InvalidRequirement:
        raise refusal("source-missing", f"{typed} names no package", "write it as pypi:NAME==VERSION") from None
    name, settings = canonicalize_name(wanted.name), _pip_settings(env)
    indexes = f"{settings['index-url']} {settings['extra-index-url']}".split()
    env = {**env, "SSL_CERT_FILE": settings["cert"]} if settings["cert"] else env
    is_exact = any(specifier.operator == "==" for specifier in wanted.specifier)
    urls: dict[Version, str] = {}
    failures = []
    for index in reversed(indexes):
        try:
            urls.update(_sdists(f"{index.rstrip('/')}/{name}/", name, is_exact, env))
        except FindingError as error:
            failures.append(error)
    version = max(wanted.specifier.filter(urls), default=None)
    if version is None:
        if troubles := [error for error in failures if not re.search("Error 404|No such file", str(error))]:
            raise troubles[-1]
        have = f"it has those of {', '.join(map(str, sorted(urls)[-8:]))}" if urls else "it has none of that name"
        raise refusal(
            "source-missing",
            f"{without_secrets(indexes[0])} has no source archive of {wanted}\n{have}",
            "check the name and version; for a package that publishes only wheels, give its git URL",
        )
    url, digest = urldefrag(urls[version])
    return replace(download(url, store, env, digest), location=f"pypi:{name}=={version}", version=str(version))


def _pip_settings(env: Mapping[str, str]) -> dict[str, str]:
    """From pip's files and variables, in pip's own order."""
    home = env.get("HOME", "")
    shared = [f"{folder}/pip/pip.conf" for folder in env.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")]
    files = [*shared, "/etc/pip.conf", f"{home}/.pip/pip.conf"]
    files += [f"{env.get('XDG_CONFIG_HOME') or f'{home}/.config'}/pip/pip.conf", f"{env.get('VIRTUAL_ENV')}/pip.conf"]
    named = env.get("PIP_CONFIG_FILE", "")
    settings = {"index-url": _USUAL_INDEX, "extra-index-url": "", "cert": ""}
    for file in [] if named == os.devnull else [*files, named]:
        parser = configparser.ConfigParser(interpolation=None)
        with suppress(configparser.Error):
            parser.read_string(read_text(file))
        for section in filter(parser.has_section, ("global", "install")):
            settings.update((key.replace("_", "-"), value) for key, value in parser[section].items())
    return {key: env.get(f"PIP_{key.upper().replace('-', '_')}") or value for key, value in settings.items()}


def _sdists(page: str, name: str, with_yanked: bool, env: Mapping[str, str]) -> Iterator[tuple[Version, str]]:
    content, links = io.BytesIO(), _Links()
    page = copy_url(f"{page}index.html" if page.startswith("file:") else page, content, env)
    links.feed(content.getvalue().decode(errors="replace"))
    for link in links.found:
        url = urljoin(page, link.get("href") or "")
        with suppress(ValueError):  # a wheel
            found, version = parse_sdist_filename(unquote(re.split("[?#]", url)[0].rpartition("/")[2]))
            if found == name and (with_yanked or "data-yanked" not in link):
                yield version, url


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[dict[str, str | None]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self.found.append(dict(attrs))
