"""The checks that run something, on the node and before anything is published."""

from __future__ import annotations

import json
import os
import re
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hpcinstall.files import read_text
from hpcinstall.findings import Finding
from hpcinstall.job.build_python import Pip
from hpcinstall.process import run
from hpcinstall.verify.elf import read_elf
from hpcinstall.verify.linking import DRIVER, stem
from hpcinstall.verify.model import Judged
from hpcinstall.verify.staging import staged_files

_KERNEL = """
#include <cstdio>
__global__ void answer(int *x) { *x = 42; }
int main() {
    int *on_gpu, result = 0, driver = 0;
    cudaDriverGetVersion(&driver);
    cudaError_t error = cudaMalloc(&on_gpu, sizeof result);
    if (!error) { answer<<<1, 1>>>(on_gpu); error = cudaGetLastError(); }
    if (!error) error = cudaMemcpy(&result, on_gpu, sizeof result, cudaMemcpyDeviceToHost);
    int is_old = driver && driver / 1000 < CUDART_VERSION / 1000;
    printf("%d %d %d %s\\n", (int)error, result, is_old, cudaGetErrorString(error));
}
"""
_OLDER_CUDA = "load an older CUDA (`module avail cuda` lists them), and plan again"
# By cudaError_t. Any other, such as a GPU that is busy, says nothing of the build.
_KERNEL_FAULTS = {
    34: ("stubs-at-runtime", "take the toolkit's stubs folder off LD_LIBRARY_PATH"),
    **dict.fromkeys([35, 222, 803], ("driver-too-old", _OLDER_CUDA)),
    209: ("wrong-gpu-arch", "plan again without --gpu-arch"),
}
_IMPORT = """
import importlib, json, sys
answer, *names = sys.argv[1:]
errors = {}
for name in names:
    try:
        importlib.import_module(name)
    except BaseException as error:
        errors[name] = "%s: %s" % (type(error).__name__, error)
with open("/proc/self/maps", errors="replace") as maps, open(answer, "w") as file:
    mapped = sorted({line[line.find(" /") + 1 : -1] for line in maps if ".so" in line})
    json.dump({"errors": errors, "mapped": mapped}, file)
"""
_NEEDS_A_GPU = re.compile(rf"{DRIVER.pattern}|no CUDA-capable|NVIDIA driver|CUDA driver|No CUDA GPUs")
_NOT_PACKAGES = ("test", "tests", "examples", "docs", "benchmarks", "setup")
_PATIENCE_S = 600  # PyTorch takes minutes to import from a busy file system


def launch_kernel(nvcc: str, archs: Sequence[str], can_run: bool, env: Mapping[str, str]) -> Judged:
    """Whether the toolkit, the driver and the GPU work together."""
    if not can_run:
        return Judged("kernel", "this node has no GPU that the build is for", is_made=False)
    host = ["-ccbin", env["CUDAHOSTCXX"]] if env.get("CUDAHOSTCXX") else []
    codes = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trial.cu").write_text(_KERNEL)
        if not run([nvcc, *host, *codes, "trial.cu", "-o", "trial"], env, _PATIENCE_S, cwd=folder).ok:
            return Judged("kernel", "nvcc could not compile ours", is_made=False)
        outcome = run([f"{folder}/trial"], env)
    said = re.match(r"(\d+) (\d+) (\d) (.*)", outcome.stdout)
    if not said:
        return Judged("kernel", f"ours gave no answer (exit status {outcome.status})", is_made=False)
    if said.group(1, 2) == ("0", "42"):
        return Judged("kernel", "one of ours ran on this node's GPU")
    message = f"the CUDA runtime returned error {said[1]}, {said[4]}"
    # Error 35 also stands for a driver library that cannot be loaded.
    if (fault := _KERNEL_FAULTS.get(int(said[1]))) and (said[1], said[3]) != ("35", "0"):
        return Judged("kernel", "", [Finding(fault[0], "error", f"a trial kernel did not run: {message}", fault[1])])
    return Judged("kernel", message, is_made=False)


def staged_python_path(root: Path, needed: Path, folder: Path, pip: Pip, env: Mapping[str, str]) -> str:
    """A PYTHONPATH with the staged package, and with the requirements that will be installed beside it."""
    pip.install_files(sorted(needed.glob("*.whl")), env, "--upgrade", "--no-compile", f"--target={folder}")
    return ":".join(filter(None, [str(root), str(folder), env.get("PYTHONPATH")]))


def import_package(python: str, root: Path, planned: Mapping[str, str], env: Mapping[str, str]) -> Judged:
    """In a fresh process with no module loaded, unless that Python itself needs one."""
    elves = list(filter(None, map(read_elf, staged_files(root))))
    needed = {name for elf in elves for name in elf.needed}
    tops, extensions = _top_names(root), [name for elf in elves if (name := _extension_name(elf.path, root))]
    frameworks = ["torch"] if any(name.startswith(("libtorch", "libc10")) for name in needed) else []
    bare = {
        name: value for name, value in env.items() if name in ("HOME", "PYTHONPATH", "CUDA_VISIBLE_DEVICES", "TMPDIR")
    }
    bare.update(PATH="/usr/bin:/bin", PYTHONDONTWRITEBYTECODE="1")
    if not run([python, "-c", "import ssl"], bare, cwd="/").ok:
        bare = {**env, "PYTHONDONTWRITEBYTECODE": "1"}
    with tempfile.TemporaryDirectory() as folder:
        outcome = run([python, "-c", _IMPORT, "answer", *frameworks, *tops, *extensions], bare, _PATIENCE_S, cwd=folder)
        answer: dict[str, Any] = json.loads(read_text(f"{folder}/answer") or "{}")
    if not answer:
        return _crash(outcome.status, outcome.stderr)
    errors = {name: text for name, text in answer["errors"].items() if not _NEEDS_A_GPU.search(text)}
    findings = [*list(_import_errors(errors, tops))[:2], *_other_copies(answer["mapped"], needed, planned, root)]
    if len(errors) < len(answer["errors"]) and not findings:
        return Judged("import", "it needs a GPU's driver, which this node lacks", is_made=False)
    if not tops:
        return Judged("import", "no package to import was found", findings, is_made=False)
    return Judged("import", f"{', '.join(tops[:4])} imports, and maps the planned libraries", findings)


def run_users_check(command: str, root: Path, env: Mapping[str, str]) -> Judged:
    with tempfile.TemporaryDirectory() as folder:
        own = {**env, "PREFIX": str(root), "PYTHONDONTWRITEBYTECODE": "1"}
        outcome = run(["bash", "-e", "-c", f"exec 2>&1\n{command}"], own, timeout=None, cwd=folder)
    print(f"+ {command}\n{outcome.stdout}", file=sys.stderr)
    if outcome.ok:
        return Judged("--check", "it exits with 0")
    lines = [line[:300] for line in outcome.stdout.splitlines()[-6:]]
    message = "\n".join([f"your --check exits with {outcome.status}", *lines])
    return Judged(
        "--check", "", [Finding("check-failed", "error", message, "mend the build or the check; nothing was installed")]
    )


def _top_names(root: Path) -> list[str]:
    names = (
        path.name.partition(".")[0]
        for path in root.iterdir()
        if (path / "__init__.py").exists() or path.suffix == ".py" or _extension_name(path, root)
    )
    return sorted(name for name in names if name.isidentifier() and name not in _NOT_PACKAGES)


def _extension_name(file: Path, root: Path) -> str | None:
    """None for a library that is only opened, as by ctypes."""
    parts = [*file.relative_to(root).parts[:-1], file.name.partition(".")[0]]
    is_extension = file.suffix == ".so" and file.is_file() and f"PyInit_{parts[-1]}\0".encode() in file.read_bytes()
    return ".".join(parts) if is_extension and all(map(str.isidentifier, parts)) else None


def _import_errors(errors: Mapping[str, str], tops: Sequence[str]) -> Iterator[Finding]:
    for name, text in errors.items():
        is_of_the_build = re.search("undefined symbol|cannot open shared object|version .* not found", text)
        lacks_package = (missing := re.match(r"ModuleNotFoundError: No module named '(\w+)", text)) and missing[
            1
        ] not in tops
        finding = Finding(
            "import-failed",
            "error",
            f"`import {name}` fails\n{text[:400]}",
            "mend what it says; or add --ignore import-failed",
        )
        # A part of a package may be for a framework that is not installed, or refuse to be imported by itself.
        if lacks_package:
            yield replace(finding, severity="warning", fix="install that package too")
        else:
            yield finding if is_of_the_build or name in tops else replace(finding, severity="warning")


def _crash(status: int, said: str) -> Judged:
    if status >= 0:  # as when MPI refuses to start outside its launcher
        return Judged("import", f"Python ended with status {status} while importing", is_made=False)
    finding_id = "illegal-instruction" if status == -signal.SIGILL else "import-failed"
    message = "\n".join(
        [f"Python dies of {signal.Signals(-status).name} when it imports the package", *said.splitlines()[-4:]]
    )
    return Judged(
        "import", "", [Finding(finding_id, "error", message, f"mend the build; or add --ignore {finding_id}")]
    )


def _other_copies(mapped: Sequence[str], needed: set[str], planned: Mapping[str, str], root: Path) -> Iterator[Finding]:
    """The loader takes whichever copy of a name came first, whatever an RPATH says."""
    for name in sorted(name for name in needed if stem(name) in planned):
        copies = [path for path in mapped if (elf := read_elf(Path(path))) and elf.soname == name]
        right = {os.path.realpath(f"{folder}/{name}") for folder in planned[stem(name)].split(":")}
        if copies and right.isdisjoint(copies) and not Path(copies[0]).is_relative_to(root.resolve()):
            is_bundled = "site-packages" in copies[0]
            yield Finding(
                "wrong-library",
                "warning" if is_bundled else "error",
                f"the process maps {copies[0]}, not the planned copy in {planned[stem(name)]}\n"
                + (
                    "a framework that is imported first brings its own, and that wins"
                    if is_bundled
                    else "it is loaded first"
                ),
                "if the two differ much, load the module of that version, or unload it to build against this copy",
            )
