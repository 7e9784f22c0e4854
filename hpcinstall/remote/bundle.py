"""hpcinstall and its dependencies as one file of plain Python, which runs on any CPU from Python 3.9 on."""

from __future__ import annotations

import hashlib
import io
import os
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from hpcinstall import __version__
from hpcinstall.files import write_atomically
from hpcinstall.findings import refusal
from hpcinstall.folders import PACKAGE, SITE_CONFIGS, TEMPLATES, cache_dir
from hpcinstall.process import run

_REQUIREMENTS = PACKAGE / "remote/bundle-requirements.txt"
# PyYAML and MarkupSafe have no plain wheel, and work without the compiled part of this one.
_FOR_THE_OLDEST = ("--python-version=3.9", "--implementation=cp", "--platform=manylinux2014_x86_64")
_LEFT_OUT = (".so", ".pyc", ".c", ".pyi", "/", "/RECORD")


def bundle_name() -> str:
    """It differs for any change of the code, also within a version."""
    digest = hashlib.sha256()
    for name, content in _own_files():
        digest.update(b"%s\0%d\0%s" % (name.encode(), len(content), content))
    return f"{__version__}-{digest.hexdigest()[:12]}"


def make_bundle(env: Mapping[str, str], say: Callable[[str], None]) -> bytes:
    launcher = (PACKAGE / "launcher.py").read_bytes()
    files = [*_dependencies(env, say), *_own_files(), ("name", bundle_name().encode()), ("__main__.py", launcher)]
    buffer = io.BytesIO()
    buffer.write(b"#!/usr/bin/env python3\n")
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return buffer.getvalue()


def _own_files() -> Iterator[tuple[str, bytes]]:
    """Laid out as in the wheel."""
    places = {"": PACKAGE, "shipped/templates/": TEMPLATES, "shipped/site-configs/": SITE_CONFIGS}
    for below, top in places.items():
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__", "shipped"})
            inside = Path(folder).relative_to(top)
            for name in sorted(names):
                yield f"hpcinstall/{below}{(inside / name).as_posix()}", Path(folder, name).read_bytes()


def _dependencies(env: Mapping[str, str], say: Callable[[str], None]) -> Iterator[tuple[str, bytes]]:
    """With their licences. The installed ones will not do: they may be for a newer Python alone."""
    key = hashlib.sha256(_REQUIREMENTS.read_bytes()).hexdigest()[:12]
    kept = Path(cache_dir(env), f"bundle-dependencies-{key}.zip")
    if not kept.exists():
        say("fetching what hpcinstall needs on a cluster")
        kept.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(kept, _download(env))
    with zipfile.ZipFile(kept) as archive:
        yield from ((name, archive.read(name)) for name in archive.namelist())


def _download(env: Mapping[str, str]) -> bytes:
    buffer = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(buffer, "w") as whole:
        pip = [sys.executable, "-m", "pip", "download", "--disable-pip-version-check", "--retries=2", "--no-deps"]
        options = ["--only-binary=:all:", *_FOR_THE_OLDEST, "--dest", folder, "--requirement", str(_REQUIREMENTS)]
        if not (outcome := run([*pip, *options], env, timeout=600)).ok:
            from hpcinstall.network import without_secrets

            said = without_secrets("\n".join(outcome.stderr.splitlines()[-2:]))
            fix = "let pip on this machine reach a package index; it is needed once"
            raise refusal("no-network", f"pip could not fetch what hpcinstall needs on a cluster\n{said}", fix)
        for wheel in sorted(Path(folder).glob("*.whl")):
            with zipfile.ZipFile(wheel) as one:
                for name in one.namelist():
                    if not (name.endswith(_LEFT_OUT) or ".data/" in name):
                        whole.writestr(name, one.read(name))
    return buffer.getvalue()
