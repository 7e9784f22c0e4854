"""A site of stand-in files, for tests of what is found: only the files' names and version macros count."""

from hpcinstall.components.providers import Surroundings
from hpcinstall.components.stack import find_stack
from hpcinstall.modules.model import LoadedModule, ModuleState
from hpcinstall.planner.inputs import Survey
from tests.support.samples import environment_for, write_files

NCCL = {"include/nccl.h": "#define NCCL_MAJOR 2\n#define NCCL_MINOR 8\n#define NCCL_PATCH 4\n", "lib/libnccl.so": ""}
CUDNN_MACROS = "#define CUDNN_MAJOR 7\n#define CUDNN_MINOR 6\n#define CUDNN_PATCHLEVEL 5\n"
CUDNN = {"include/cudnn.h": CUDNN_MACROS, "lib64/libcudnn.so": ""}
CUDA = {
    "bin/nvcc": "#!/bin/sh\n",
    "include/cuda_runtime_api.h": "#define CUDART_VERSION  12040\n",
    "lib64/libcudart.so": "",
}
OPENBLAS = {"lib/libopenblas.so": "", "include/openblas_config.h": '#define OPENBLAS_VERSION " OpenBLAS 0.3.7 "'}


def compiler_script(says):
    return f"#!/bin/sh\necho '{says}'\n"


class Site:
    def __init__(self, root):
        self.root, self.modules, self.env = root, [], {}

    def files(self, folder, files):
        return str(write_files(self.root / folder, files))

    def module(self, name, files, reason="user", **folders):
        """Install and load it. Each keyword is a variable, with the folder of the prefix that goes in it."""
        prefix = self.files(name, files)
        gave = {variable: (f"{prefix}/{folder}",) for variable, folder in folders.items()}
        for variable, (entry,) in gave.items():
            self.env[variable] = ":".join(filter(None, [entry, self.env.get(variable)]))
        self.modules.append(LoadedModule(name, None, reason, gave))
        return prefix

    def surroundings(self, **given):
        return Surroundings(self.env, self.modules, given, usr=str(self.root / "usr"))

    def stack(self, **given):
        return find_stack(self.surroundings(**given))

    def variables(self, **defines):
        """What `hpcinstall env` would export."""
        return environment_for(Survey(self.env, ModuleState(), self.stack(**defines)), defines=defines).variables

    def find(self, name, **given):
        return self.stack(**given).components.get(name)


def empty(*names):
    return dict.fromkeys(names, "")
