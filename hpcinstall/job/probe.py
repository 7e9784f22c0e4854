"""What a job notes down of its node, for later plans."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from hpcinstall.files import read_text
from hpcinstall.hardware.amd import detect_amd_gpus
from hpcinstall.hardware.cpu import detect_cpu
from hpcinstall.hardware.gpu import Gpu, NoGpuError, detect_gpus
from hpcinstall.hardware.sightings import Sighting, remember

_PATIENCE_S = 10  # a firewall drops the packets, and no answer comes


def look_around(folder: Path, node: str, gres: str, index: str, env: Mapping[str, str]) -> None:
    """A probe's whole work. `gres` is the type of GPU that it asked for."""
    gpus: list[Gpu] = []
    for detect in (detect_gpus, detect_amd_gpus):
        try:
            gpus += detect(env)
        except NoGpuError as error:
            print(error, file=sys.stderr)
    if gpus:
        remember(folder, Sighting(node, "gpu", gres, tuple(gpus)))
    remember(folder, _system(node, detect_cpu()))
    remember(folder, Sighting(node, "index", reaches_index=reaches(index)))


def remember_gpus(folder: Path, node: str, gres: str, gpus: Sequence[Gpu]) -> None:
    with suppress(OSError):  # a build does not depend on it
        remember(folder, Sighting(node, "gpu", gres, tuple(gpus)))


def remember_system(folder: Path, node: str, cpu: str | None) -> None:
    with suppress(OSError):
        remember(folder, _system(node, cpu))


def reaches(index: str) -> bool:
    """A server that wants a login, or has no front page, is there. A proxy's refusal is not the server's."""
    import ssl
    import urllib.error
    import urllib.request
    from http.client import HTTPException

    try:
        urllib.request.urlopen(urllib.request.Request(index, method="HEAD"), timeout=_PATIENCE_S).close()
    except urllib.error.HTTPError as error:
        return error.code not in (403, 407, 502, 503, 504) or not urllib.request.getproxies()
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", None)
        return isinstance(reason, (ssl.SSLCertVerificationError, IsADirectoryError))
    return True


def _system(node: str, cpu: str | None) -> Sighting:
    name = re.search(r'^PRETTY_NAME="?([^"\n]+)', read_text("/etc/os-release"), re.MULTILINE)
    return Sighting(node, "system", cpu=cpu, os=name[1] if name else None)
