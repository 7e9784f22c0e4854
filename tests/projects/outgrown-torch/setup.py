"""Written for an old PyTorch: it fixes C++14, and its last file uses a header and a macro that are gone."""

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension

setup(
    name="outgrown",
    version="0.1",
    ext_modules=[CppExtension("outgrown", ["ops.cc"], extra_compile_args=["-std=c++14"])],
    cmdclass={"build_ext": BuildExtension},
)
