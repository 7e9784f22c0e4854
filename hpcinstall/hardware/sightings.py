"""The probe cache: what jobs have seen of a cluster's nodes. Each fact has a file of its own, so it needs no lock."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Literal, Optional
from urllib.parse import quote

from hpcinstall.files import read_text, write_atomically
from hpcinstall.hardware.gpu import Gpu

FORMAT = 1
DAY_S = 24 * 3600
LASTS_DAYS = 30  # drivers are upgraded, and a node's name may pass to another machine


@dataclass(frozen=True)
class Sighting:
    node: str
    subject: Literal["system", "gpu", "index"]
    gres: str = ""  # the type of GPU that the job had asked for
    gpus: tuple[Gpu, ...] = ()
    cpu: Optional[str] = None
    os: Optional[str] = None
    reaches_index: Optional[bool] = None
    age_days: float = 0  # not stored: the time is


def remember(folder: Path, sighting: Sighting) -> None:
    document = {"format": FORMAT, "seen_at": int(time.time()), **asdict(sighting)}
    del document["age_days"]
    folder.mkdir(parents=True, exist_ok=True)
    name = quote(f"{sighting.node}.{sighting.subject}.{sighting.gres}".rstrip("."), safe="")
    write_atomically(folder / f"{name}.json", json.dumps(document))


def recall(folder: Path) -> list[Sighting]:
    """The newest first. A file that is too old, damaged or of a later format is as good as none."""
    return sorted((s for s in _read_all(folder) if s.age_days <= LASTS_DAYS), key=lambda sighting: sighting.age_days)


def _read_all(folder: Path) -> Iterator[Sighting]:
    for file in folder.glob("*.json"):
        with suppress(ValueError, KeyError, TypeError):
            document = json.loads(read_text(file))
            if document["format"] <= FORMAT:
                known = {field.name: document[field.name] for field in fields(Sighting) if field.name in document}
                known["gpus"] = tuple(Gpu(gpu["name"], gpu["arch"], gpu["driver"]) for gpu in document["gpus"])
                yield Sighting(**{**known, "age_days": max(0, time.time() - document["seen_at"]) / DAY_S})
