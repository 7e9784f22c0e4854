"""Does each file with GPU code have code for the target GPUs?"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from hpcinstall.findings import Finding
from hpcinstall.hardware.archs import arch_number, is_amd, runs_on
from hpcinstall.verify.elf import ElfFile


def check_device_code(files: Mapping[str, ElfFile], archs: Sequence[str]) -> Iterator[Finding]:
    if any(map(is_amd, archs)):
        yield Finding("not-checked", "note", "code for AMD's GPUs is not read")
        return
    with_code = {name: elf for name, elf in files.items() if elf.machine_code or elf.ptx}
    if archs and not with_code:
        yield Finding("not-checked", "note", "no installed program or shared library holds GPU code of its own")
    for name, elf in with_code.items():
        has = f"{name} has code for {_listed(elf.machine_code) or 'no GPU'}"
        if not archs:
            yield Finding(
                "no-gpu-detected",
                "error",
                f"a build that was planned without CUDA compiled for a stock list of GPUs\n{has}",
                "plan again with --with cuda",
            )
            return
        missing = [arch for arch in archs if not any(runs_on(code, arch) for code in elf.machine_code)]
        if not missing:
            continue
        # The driver can compile PTX for its own and any later GPU, unless it has a suffix.
        general_ptx = [arch_number(ptx) for ptx in elf.ptx if ptx.isdigit()]
        can_compile = general_ptx and min(general_ptx) <= min(map(arch_number, missing))
        message = f"{has}, not for {_listed(missing)}"
        if can_compile:
            message += "\nthe driver must compile its PTX at the first start, which an older driver cannot"
        yield Finding(
            "wrong-gpu-arch",
            "warning" if can_compile else "error",
            message,
            "the project chooses its own architectures: find its variable for them, and give that with -D",
        )


def _listed(archs: Collection[str]) -> str:
    return ", ".join(f"sm_{arch}" for arch in sorted(archs, key=arch_number))
