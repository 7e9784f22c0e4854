"""What the login node's fetches and a job's log have in common."""

from __future__ import annotations

import re

UNREACHABLE = re.compile(
    r"resolve (host|proxy)|name resolution|Name or service not known|No address associated|is unreachable"
    r"|No route to host|(connection|operation|read|error) timed out|Connection refused|Failed to connect"
    r"|Could(n't| not) connect|gave no answer|Failed to establish a new connection",
    re.IGNORECASE,
)


def without_secrets(text: str) -> str:
    """Without a web address's login and query, either of which may be a token. ssh://git@host has none."""
    return re.sub(r"(https?://)(?:[^/@\s]*@)?([^\s?']*)(?:\?[^\s']*)?", r"\1\2", text)
