"""What a project's C++ takes from PyTorch. The file that no longer fits is often the last to be compiled."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from hpcinstall.files import read_text
from hpcinstall.source.listing import Listing
from hpcinstall.source.model import GPU_BUILD, Demand, Guard
from hpcinstall.source.readings import Script
from hpcinstall.source.vocabulary import vocabulary

_INCLUDE = re.compile(r'\s*#\s*include\s*[<"]((?:torch|ATen|c10|THC|TH)/[^>"]+)')
_DIRECTIVE = re.compile(r"\s*#\s*(if|elif|else|endif)(.*)")
_FOR_ANY_GPU = re.compile(r"(def)?\s*(defined)?[\s(]*\w*(CUDA|GPU)\w*[\s)]*")
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


def find_torch_demands(top: str, listing: Listing, scripts: Sequence[Script]) -> Iterator[Demand]:
    """A demand is strict where its file is sure to be compiled: a script names it, or takes all that it finds."""
    build_text = "\n".join(script.text for script in scripts)
    takes_all = bool(re.search(r"\bglob\b|\bGLOB", build_text))
    named = set(re.findall(r"[\w.+-]+", build_text))
    symbols = re.compile(rf"\b({'|'.join(vocabulary().dropped_by_torch)})\b")
    texts = {path: read_text(path) for path in listing.own(r".*\.(cc|cpp|cxx|cu|cuh|h|hpp)", top)}
    texts = {
        path: text for path, text in texts.items() if symbols.search(text) or re.search("torch/|ATen/|c10/|THC?/", text)
    }
    defined = {name for text in texts.values() for name in re.findall(r"#\s*define\s+(\w+)", text)}
    for path, text in texts.items():
        strict = os.path.basename(path) in named or (takes_all and not path.endswith(("h", "hpp")))
        for number, line, guards in _reachable_lines(text):
            place = f"{listing.relative(path)}:{number}"
            if header := _INCLUDE.match(line):
                if not any(f.endswith(f"/{header[1]}") for f in listing.by_name.get(os.path.basename(header[1]), ())):
                    yield Demand("torch_header", header[1], place, guards, strict)
            elif (symbol := symbols.search(line)) and symbol[1] not in defined:
                yield Demand("torch_symbol", symbol[1], place, guards, strict)


def _reachable_lines(text: str) -> Iterator[tuple[int, str, tuple[Guard, ...]]]:
    """Outside any #if, or inside one that only asks for a GPU build. Any other may be what keeps the code in step."""
    blocks: list[str] = []
    lines = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text).splitlines()
    for number, line in enumerate(lines, 1):
        if not (directive := _DIRECTIVE.match(line)):
            if "other" not in blocks:
                yield number, line, (Guard(GPU_BUILD),) if "gpu" in blocks else ()
        elif directive[1] == "if":
            is_include_guard = not blocks and re.fullmatch(r"ndef\s+\w+_H(PP)?_*\s*", directive[2])
            blocks.append("guard" if is_include_guard else "gpu" if _FOR_ANY_GPU.fullmatch(directive[2]) else "other")
        else:
            blocks[-1:] = [] if directive[1] == "endif" else ["other"]
