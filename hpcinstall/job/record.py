"""What is written once an install is in place: its modulefile, and the record of how it was made."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from hpcinstall.files import read_text, write_atomically
from hpcinstall.job.manifest import fingerprint


def write_record(plan_dir: Path, file: Path, facts: Mapping[str, Any]) -> str:
    """The plan has drafted both. Returns the modulefile's path."""
    record = json.loads(read_text(plan_dir / "record.json"))
    modulefile = Path(record["modulefile"])
    with suppress(ValueError, KeyError):  # an earlier version in this prefix is gone now
        remove_modulefile(json.loads(read_text(file)), unless=modulefile)
    modulefile.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(modulefile, (plan_dir / "modulefile").read_bytes())
    record.update(
        facts,
        modulefile_text=read_text(modulefile),
        installed_at=time.strftime("%Y-%m-%dT%H:%M:%S%z"),
        modulefile_checksum=fingerprint(modulefile),
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, json.dumps(record, indent=2))
    return str(modulefile)


def remove_modulefile(record: Mapping[str, Any], unless: Path | None = None) -> None:
    """Not if someone has edited it, or an install in another prefix has taken its name."""
    modulefile = Path(record["modulefile"])
    if modulefile != unless and fingerprint(modulefile) == record["modulefile_checksum"]:
        modulefile.unlink()
        with suppress(OSError):
            os.rmdir(modulefile.parent)
