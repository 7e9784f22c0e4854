"""What archives and repositories on the network have in common."""

from __future__ import annotations

from hpcinstall.findings import FindingError, refusal
from hpcinstall.network import UNREACHABLE, without_secrets


def fetch_failure(url: str, said: str) -> FindingError:
    last_lines = [line.strip() for line in said.splitlines() if line.strip()][-4:]
    message = without_secrets("\n".join([f"cannot fetch {url}", *last_lines]))
    if UNREACHABLE.search(said):
        fix = "set https_proxy if the site has a proxy; or fetch it elsewhere, copy it here and give its path"
        return refusal("no-network", message, fix)
    return refusal("source-missing", message, "check the address, and that you may read it with no prompt")
