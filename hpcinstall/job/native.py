"""-march=native means the CPU that compiles. Where the result must run on an older one too, that is meant."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hpcinstall.files import read_text, write_atomically
from hpcinstall.findings import Finding
from hpcinstall.hardware.cpu import best_common, compiler_flag, family_of
from hpcinstall.hardware.targets import Target
from hpcinstall.job.work_dir import files_in, forget_what_was_built, replace_text

FLAGS = ("-march=native", "-mcpu=native", "-xHost")  # job-wrappers.sh.j2 has them too
_MAY_BE_NATIVE = re.compile(r"""-m(arch|cpu)=(native|[$%{"'])|-xHost""")
_BUILD_FILE = re.compile(r"(?i)(CMakeLists\.txt|meson\.build|configure.*|.*make.*|.*\.(mk|inc|in|am|py|sh|cfg|toml))")
_SPOILT = "native"  # in place of a CPU's name


@dataclass(frozen=True)
class Wish:
    """Whether anything asks for the compiling CPU. The source is searched only if that matters."""

    source: Path
    skipped: Collection[str]
    env: Mapping[str, str]

    @cached_property
    def asker(self) -> str | None:
        by_variable = (name for name, value in self.env.items() if _MAY_BE_NATIVE.search(value))
        files = (file for file in _build_files(self.source, self.skipped) if _MAY_BE_NATIVE.search(read_text(file)))
        return next(by_variable, None) or next((str(file.relative_to(self.source)) for file in files), None)


def fit_cpu(
    node: str, own: str | None, others: Sequence[Target], work: Path, wish: Wish, compiler: tuple[str, str]
) -> tuple[str, list[Finding]]:
    """The flag that stands in for native, or "" where native is right."""
    fitting = own and best_common(own, [target.cpu for target in others])
    if not fitting:
        odd = next((each for each in others if own and each.cpu and family_of(each.cpu) != family_of(own)), None)
        if not odd:
            message = f"the CPU of {node} is not known, nor whether code for it runs on the other nodes"
            return "", [Finding("not-checked", "note", message)] if others and wish.asker else []
        message = f"what {node} ({own}) compiles will not run on {odd.label} ({odd.cpu})"
        return "", [Finding("illegal-instruction", "error", message, "keep to one family of CPU with -p or -C")]
    earlier = read_text(work / "cpu")
    if earlier == _SPOILT or (earlier not in ("", fitting) and wish.asker):
        print(f"building everything anew, since it is now for {fitting}", file=sys.stderr)
        forget_what_was_built(work / "source")
    write_atomically(work / "cpu", fitting)
    if fitting == own:
        return "", []
    flag = compiler_flag(fitting, *compiler)
    message = f"{wish.asker} asks for this node's CPU ({own}), and gets {flag}, to run on the other nodes too"
    if unknown := [target for target in others if not target.cpu]:
        message += f"\nthat is a guess, for the CPU of {unknown[0].label} is not known"
        fix = f"hpcinstall probe -p {unknown[0].partition}, and install again"
        return flag, [Finding("illegal-instruction", "warning", message, fix)] if wish.asker else []
    return flag, [Finding("illegal-instruction", "note", message)] if wish.asker else []


def replace_in_copy(copy: Path, flag: str) -> None:
    for file in _build_files(copy, ()):
        text = read_text(file)
        for native in (native for native in FLAGS if native in text):
            replace_text(copy, str(file.relative_to(copy)), native, flag, is_path=False)


def catch_what_is_left(log: Path, offset: int, work: Path, flag: str) -> list[Finding]:
    """A flag that a build puts together from pieces shows only in the commands that it prints."""
    natives = re.compile(rf"^(?=.* -c ).*({'|'.join(FLAGS)})".encode())
    with log.open("rb") as file:
        file.seek(offset)
        line = next((line for line in file if natives.match(line) and b"/bin/compile" not in line), None)
    if not line:
        return []
    write_atomically(work / "cpu", _SPOILT)
    message = (
        f"the project compiled for this node's CPU, and other target nodes have an older one\n{os.fsdecode(line[:300])}"
    )
    fix = f"give the project's own variable for it with -D, so that it uses {flag}; or keep to one kind of node"
    return [Finding("illegal-instruction", "error", message.strip(), fix)]


def _build_files(root: Path, skipped: Collection[str]) -> Iterator[Path]:
    files = files_in(root, {*skipped, str(root / ".git")})
    return (file for file in files if _BUILD_FILE.fullmatch(file.name))
