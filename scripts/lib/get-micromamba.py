"""get-micromamba.py DIR: install conda-forge's micromamba as DIR/bin/micromamba, with py-rattler."""

import asyncio
import sys

import rattler


async def install(prefix: str) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)


asyncio.run(install(sys.argv[1]))
