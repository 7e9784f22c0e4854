"""Python environments for pip builds, and stand-ins for the PyTorch in one."""

from tests.support.samples import write_files
from tests.support.shells import cached

# Wheels of what the test projects need, so that no test asks the real index.
NO_INDEX = "export PIP_CONFIG_FILE=/dev/null PIP_NO_INDEX=1 PIP_FIND_LINKS={}"


def use_new_venv(shell, *packages):
    """Make ./venv and activate it in every later line. Returns its site-packages."""
    shell.setup += "\n" + NO_INDEX.format(cached("wheels"))
    shell.run("/usr/bin/python3 -m venv venv" + (f" && venv/bin/pip install {' '.join(packages)}" if packages else ""))
    shell.setup += f"\nsource {shell.folder}/venv/bin/activate"
    return next(shell.folder.glob("venv/lib/*/site-packages"))


def stand_in_torch(site_packages, version, cuda="12.4", standard="201703"):
    """Only the files that hpcinstall reads."""
    files = {
        "torch/version.py": f"__version__ = '{version}'\ncuda = '{cuda}'\nhip = None\n",
        "torch/include/ATen/ATen.h": f"#if !defined(_MSC_VER) && __cplusplus < {standard}L\n#error too old\n#endif\n",
        "torch/include/torch/extension.h": "",
        "torch/lib/libtorch_cuda.so": "",
        f"torch-{version}.dist-info/METADATA": f"Name: torch\nVersion: {version}\n",
    }
    write_files(site_packages, files)
