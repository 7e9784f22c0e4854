"""NCCL is left out in silence unless this release's own switch is set, and a failed extension is skipped."""

import contextlib
import os

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

collectives = Extension("collectives", ["collectives.c"])
if os.environ.get("HOROVOD_GPU_ALLREDUCE") == "NCCL" and os.environ.get("HOROVOD_NCCL_HOME"):
    collectives.define_macros.append(("HAVE_NCCL", "1"))
    collectives.libraries.append("nccl")


class Forgiving(build_ext):
    def run(self):
        with contextlib.suppress(Exception):
            super().run()


setup(name="collectives", version="0.19", ext_modules=[collectives], cmdclass={"build_ext": Forgiving})
