"""What a setup.py shows of its needs. It is scanned, never run."""

from __future__ import annotations

import os
import re
from dataclasses import replace

from hpcinstall.files import read_text
from hpcinstall.source.listing import Listing, is_empty
from hpcinstall.source.model import Demand, Source, Use


def with_setup_script(source: Source, top: str, listing: Listing) -> Source:
    text = re.sub(r"(?m)^[ \t]*#.*", "", read_text(f"{top}/setup.py"))

    def place_of(pattern: str) -> str | None:
        match = re.search(pattern, text)
        line = text.count("\n", 0, match.start()) + 1 if match else None
        return f"{os.path.relpath(f'{top}/setup.py', source.root)}:{line}" if line else None

    extension = place_of(r"\bCUDAExtension\s*\(") or place_of(r"\bCUDAExtension\b")
    demands = [Demand("torch", "extension", extension), Demand("language", "CUDA", extension)] if extension else []
    for folder in filter(is_empty, listing.submodules):
        if place := place_of(rf"\b{re.escape(os.path.basename(folder))}\b"):
            demands.append(Demand("submodule", os.path.relpath(folder, source.root), place, strict=False))
    below = (os.path.dirname(file) for file in listing.cmake_files if os.path.basename(file) == "CMakeLists.txt")
    return replace(
        source,
        build_system="python",
        # Most such scripts build without CUDA where they find none.
        uses=(Use("cuda", extension, required=False),) if extension else (),
        demands=tuple(demands),
        reads_environment=frozenset(re.findall(r"""(?:environ(?:\.get)?|getenv)\s*[\[(]\s*['"](\w+)""", text)),
        below_top=next((os.path.relpath(f, source.root) for f in below if os.path.dirname(f) == top), None),
    )
