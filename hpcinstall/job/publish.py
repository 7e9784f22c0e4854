"""Move verified files into the prefix, which may be shared with other software."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from hpcinstall.findings import Finding, refusal
from hpcinstall.job.manifest import all_manifests, fingerprint, remove_files, write_manifest
from hpcinstall.verify.staging import staged_files, staged_prefix

_DRAFT = ".hpcinstall-new."


def publish(
    staging: Path, prefix: Path, name: str, may_replace: bool = False, own: Collection[Path] = ()
) -> list[Finding]:
    """Copy everything beside its place, then rename. A full disk replaces nothing, and a running program lives on.

    `own` are files that this build has itself put into the prefix.
    """
    root = staged_prefix(staging, prefix)
    files = {str(file.relative_to(root)): fingerprint(file) for file in staged_files(root)}
    manifests = all_manifests(prefix)
    foreign = [file for file in _foreign(files, root, prefix, manifests.values()) if prefix / file not in own]
    if foreign and not may_replace:
        return [_foreign_files(prefix, foreign)]
    earlier = manifests.get(name, {})
    # A file that someone else has put there, and that is just like ours, stays theirs.
    listed = {file for manifest in manifests.values() for file in manifest}
    theirs = (file for file in files.keys() - listed - {*foreign} if os.path.lexists(prefix / file))
    for file in [file for file in theirs if prefix / file not in own]:
        del files[file]
    # A file of ours may stand where the new version has a folder.
    remove_files(
        prefix, name, {file: marks for file, marks in earlier.items() if (root / file).is_dir() and file not in files}
    )
    for folder, _, _ in os.walk(root):
        (prefix / Path(folder).relative_to(root)).mkdir(parents=True, exist_ok=True)
    # The names do not vary, so that the next job uses up what a killed one left.
    drafts = {file: (prefix / file).with_name(f"{_DRAFT}{number}") for number, file in enumerate(files)}
    try:
        for file, draft in drafts.items():
            draft.unlink(missing_ok=True)
            shutil.copy2(root / file, draft, follow_symlinks=False)
        write_manifest(prefix, name, {**earlier, **{f: [mark, *earlier.get(f, ())] for f, mark in files.items()}})
        for file, draft in drafts.items():
            draft.replace(prefix / file)
        remove_files(prefix, name, {file: marks for file, marks in earlier.items() if file not in files})
        write_manifest(prefix, name, {file: [mark] for file, mark in files.items()})
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    return [_foreign_files(prefix, foreign)] if foreign else []


def _foreign(
    files: Mapping[str, str | None], root: Path, prefix: Path, manifests: Collection[Mapping[str, list[str]]]
) -> list[str]:
    """Those that would replace a file which is not as hpcinstall put it there."""
    foreign = []
    for file, mark in files.items():
        place = prefix / file
        if place.is_dir() and not (place.is_symlink() and (root / file).is_symlink()):
            message = f"the project installs a file as {place}, which is a directory"
            raise refusal("not-writable", message, "move that directory away, or plan again with another --prefix")
        if os.path.lexists(place) and fingerprint(place) not in [
            mark,
            *(m for listed in manifests for m in listed.get(file, ())),
        ]:
            foreign.append(file)
    return foreign


def _foreign_files(prefix: Path, files: list[str]) -> Finding:
    message = f"the install would replace {len(files)} file(s) in {prefix} that are not hpcinstall's, or were changed"
    fix = "move them away and submit the plan again; or plan with another --prefix, or with --ignore foreign-file"
    return Finding("foreign-file", "error", "\n".join([message, *files[:5]]), fix)
