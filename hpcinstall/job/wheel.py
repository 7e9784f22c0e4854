"""A built wheel is unpacked to be mended and verified like any staged install, then packed again and installed."""

from __future__ import annotations

import base64
import csv
import hashlib
import json
import sys
import zipfile
from collections.abc import Mapping
from pathlib import Path

from hpcinstall.findings import Finding, refusal
from hpcinstall.job.build_python import Pip, pip_failure, requirement_name, wheel_name
from hpcinstall.job.manifest import fingerprint, write_manifest
from hpcinstall.verify.staging import staged_files, staged_prefix


def unpack_wheel(folder: Path, staging: Path, prefix: Path) -> None:
    with zipfile.ZipFile(_the_wheel(folder)) as wheel:
        for member in wheel.infolist():
            path = Path(wheel.extract(member, staged_prefix(staging, prefix)))
            if member.external_attr >> 16 & 0o100:
                path.chmod(0o755)


def pack_wheel(staging: Path, prefix: Path, folder: Path) -> None:
    root = staged_prefix(staging, prefix)
    record = next(root.glob("*.dist-info")) / "RECORD"
    files = [file for file in staged_files(root) if file != record]
    with record.open("w", encoding="utf-8", newline="") as stream:
        rows = csv.writer(stream)
        for file in files:
            digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).rstrip(b"=").decode()
            rows.writerow([file.relative_to(root), f"sha256={digest}", file.stat().st_size])
        rows.writerow([record.relative_to(root), "", ""])
    with zipfile.ZipFile(_the_wheel(folder), "w", strict_timestamps=False) as wheel:
        for file in (*files, record):
            wheel.write(file, file.relative_to(root))


def install_wheel(folder: Path, needed: Path, pip: Pip, env: Mapping[str, str]) -> list[Finding]:
    """With those of the `needed` wheels that the environment still lacks. No other package is touched."""
    wheel = _the_wheel(folder)
    listed = pip.run(env, "list", "--format=json")
    if not listed.ok:
        raise pip_failure(f"pip cannot list the packages of {pip.python}", listed)
    installed = {requirement_name(package["name"]) for package in json.loads(listed.stdout)}
    lacking = [file for file in sorted(needed.glob("*.whl")) if wheel_name(file) not in installed]
    pip.install_files(lacking, env)
    pip.install_files([wheel], env, "--force-reinstall")
    print(f"installed {', '.join(file.name for file in (wheel, *lacking))}", file=sys.stderr)
    unmet = [line for line in pip.run(env, "check").stdout.splitlines() if requirement_name(line) == wheel_name(wheel)]
    message = "\n".join(["the package is installed, and the environment lacks some of what it requires", *unmet[:8]])
    return [Finding("dependency-not-found", "warning", message, "install those with pip")] if unmet else []


def list_installed_files(folder: Path, prefix: Path, name: str) -> None:
    """For `verify` and `list`. Removing them is left to pip, which has added some of its own."""
    with zipfile.ZipFile(_the_wheel(folder)) as wheel:
        files = [file for file in wheel.namelist() if (prefix / file).is_file()]
    write_manifest(prefix, name, {file: [fingerprint(prefix / file)] for file in files})


def _the_wheel(folder: Path) -> Path:
    for wheel in folder.glob("*.whl"):
        return wheel
    raise refusal("nothing-built", "pip succeeded, and made no wheel", "read the log for what the project skipped")
