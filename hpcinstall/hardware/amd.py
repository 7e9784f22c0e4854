"""Ask this machine which AMD GPUs it has."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from hpcinstall.files import read_text
from hpcinstall.hardware.gpu import Gpu, NoGpuError
from hpcinstall.process import run

_TOPOLOGY = Path("/sys/class/kfd/kfd/topology/nodes")
_ARCH = r"gfx[1-9][\da-f]{2,3}\b"  # gfx000 is the CPU


def detect_amd_gpus(env: Mapping[str, str], topology: Path = _TOPOLOGY) -> list[Gpu]:
    """Each kind once. ROCm's tools know the card's name; the kernel answers also where no ROCm is loaded."""
    tools = {**env, "PATH": f"{env.get('PATH', '')}:{env.get('ROCM_PATH') or '/opt/rocm'}/bin"}
    gpus = _ask_rocminfo(tools) or _ask_kernel(topology) or _ask_enumerator(tools)
    if not gpus:
        raise NoGpuError(f"none of rocminfo, rocm_agent_enumerator and {topology} shows one")
    return list(dict.fromkeys(gpus))


def _ask_rocminfo(env: Mapping[str, str]) -> list[Gpu]:
    listing = run(["rocminfo"], env, 60).stdout
    driver = re.search(r"ROCk module version (\S+)", listing)
    gpus = []
    for agent in re.split(r"(?m)^\s*Agent \d+", listing):
        if arch := re.search(rf"(?m)^\s*Name: +({_ARCH})", agent):
            name = re.search(r"Marketing Name: *(\S.*?) *$", agent, re.MULTILINE)
            gpus.append(Gpu(name[1] if name else "AMD GPU", arch[1], driver[1] if driver else None))
    return gpus


def _ask_kernel(topology: Path) -> list[Gpu]:
    """90010 is gfx90a: two decimal digits for each of the last two, which the name has in hexadecimal."""
    texts = map(read_text, sorted(topology.glob("*/properties")))
    versions = (int(number) for text in texts for number in re.findall(r"gfx_target_version (\d+)", text))
    return [Gpu("AMD GPU", f"gfx{v // 10000}{v // 100 % 100:x}{v % 100:x}") for v in versions if v]


def _ask_enumerator(env: Mapping[str, str]) -> list[Gpu]:
    return [Gpu("AMD GPU", arch) for arch in re.findall(_ARCH, run(["rocm_agent_enumerator"], env, 60).stdout)]
