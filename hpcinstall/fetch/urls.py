"""What archives and repositories on the network have in common."""

from __future__ import annotations

import re

from hpcinstall.findings import FindingError, refusal

_UNREACHABLE = re.compile(
    r"resolve (host|proxy)|name resolution|Name or service not known|No address associated|unreachable|timed out"
    r"|Connection refused|Failed to connect|Couldn't connect|gave no answer",
    re.IGNORECASE,
)


def without_secrets(text: str) -> str:
    """Without a web address's login and query, either of which may be a token. ssh://git@host has none."""
    return re.sub(r"(https?://)(?:[^/@\s]*@)?([^\s?']*)(?:\?[^\s']*)?", r"\1\2", text)


def fetch_failure(url: str, said: str) -> FindingError:
    last_lines = [line.strip() for line in said.splitlines() if line.strip()][-4:]
    message = without_secrets("\n".join([f"cannot fetch {url}", *last_lines]))
    if _UNREACHABLE.search(said):
        fix = "set https_proxy if the site has a proxy; or fetch it elsewhere, copy it here and give its path"
        return refusal("no-network", message, fix)
    return refusal("source-missing", message, "check the address, and that you may read it with no prompt")
