"""A package's source archive, from the index that the user's pip would ask. pip itself would run its setup.py."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name, parse_sdist_filename
from packaging.version import Version

from hpcinstall.fetch.archives import copy_url, download
from hpcinstall.fetch.pip_settings import pip_settings
from hpcinstall.fetch.snapshots import Tree
from hpcinstall.findings import FindingError, refusal
from hpcinstall.network import without_secrets


def fetch_sdist(typed: str, store: Path, env: Mapping[str, str], python: str | None) -> Tree:
    """The newest that fits and is for that version of Python. For NAME==VERSION it is that one."""
    try:
        wanted = Requirement(typed.removeprefix("pypi:"))
    except InvalidRequirement:
        raise refusal("source-missing", f"{typed} names no package", "write it as pypi:NAME==VERSION") from None
    name, settings = canonicalize_name(wanted.name), pip_settings(env)
    indexes = f"{settings['index-url']} {settings['extra-index-url']}".split()
    env = {**env, "SSL_CERT_FILE": settings["cert"]} if settings["cert"] else env
    is_exact = any(specifier.operator == "==" for specifier in wanted.specifier)
    urls: dict[Version, str] = {}
    failures = []
    for index in reversed(indexes):
        try:
            urls.update(_sdists(f"{index.rstrip('/')}/{name}/", name, is_exact, python, env))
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


def _sdists(
    page: str, name: str, is_exact: bool, python: str | None, env: Mapping[str, str]
) -> Iterator[tuple[Version, str]]:
    content, links = io.BytesIO(), _Links()
    page = copy_url(f"{page}index.html" if page.startswith("file:") else page, content, env)
    links.feed(content.getvalue().decode(errors="replace"))
    for link in links.found:
        url = urljoin(page, link.get("href") or "")
        with suppress(ValueError):  # a wheel
            found, version = parse_sdist_filename(unquote(re.split("[?#]", url)[0].rpartition("/")[2]))
            if found == name and (is_exact or _would_pip_take(link, python)):
                yield version, url


def _would_pip_take(link: Mapping[str, str | None], python: str | None) -> bool:
    with suppress(InvalidSpecifier):
        if python and not SpecifierSet(link.get("data-requires-python") or "").contains(python, prereleases=True):
            return False
    return "data-yanked" not in link


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[dict[str, str | None]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self.found.append(dict(attrs))
