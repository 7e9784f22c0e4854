"""Fetch on the login node what the project's FetchContent would ask a compute node for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from hpcinstall.findings import Finding, FindingError
from hpcinstall.source.model import Download


def fetch_downloads(
    wanted: Sequence[tuple[Download, bool]], store: Path, env: Mapping[str, str], is_cut_off: bool
) -> tuple[dict[str, str], list[Finding]]:
    """The trees by name. A failure stops the plan only where the site says that the nodes have no network."""
    from hpcinstall.fetch.archives import download
    from hpcinstall.fetch.git import clone

    trees, findings = {}, []
    for item, is_sure in wanted:
        if len({(other.url, other.git_ref) for other, _ in wanted if other.name.lower() == item.name.lower()}) > 1:
            continue  # only CMake can tell which declaration it reaches
        try:
            if item.git_ref is None:
                trees[item.name] = download(item.url, store, env, item.checksum).root
            else:
                trees[item.name] = clone(item.url, item.git_ref or None, store, env).root
        except FindingError as error:
            cause = error.findings[0]
            findings.append(
                Finding(
                    cause.id,
                    "note" if not is_sure else "error" if is_cut_off else "warning",
                    f"the build {'will' if is_sure else 'may'} download {item.name} ({item.location}), "
                    f"and it could not be fetched beforehand\n{cause.message}",
                    "if the nodes are offline, get it some other way, and add "
                    f"-D FETCHCONTENT_SOURCE_DIR_{item.name.upper()}=DIR",
                )
            )
    return trees, findings
