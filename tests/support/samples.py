"""Small stand-ins for what the readers find, for tests of the planner and all that follows it."""

from pathlib import Path

from hpcinstall.components.model import BuildTools, Component, Stack
from hpcinstall.modules.model import LoadedModule, ModuleState, ModuleSystem
from hpcinstall.planner.assemble import Facts, make_plan
from hpcinstall.planner.inputs import Options, Survey
from hpcinstall.site.load import load_site
from hpcinstall.slurm.commands import parse_partitions
from hpcinstall.source.tree import read_source

CHECKOUT = Path(__file__).parents[2]
PROJECTS = CHECKOUT / "tests/projects"
EXAMPLE = CHECKOUT / "examples/saxpy"

# What sinfo prints on the test cluster.
PARTITIONS = parse_partitions(
    "cpu*|up|4:00:00|8|UNLIMITED|16000|(null)|cpu,rome\n"
    "gpu|up|2:00:00|8|UNLIMITED|16000|gpu:a100:2|a100,milan\n"
    "gpu|up|2:00:00|8|UNLIMITED|16000|gpu:v100:2|v100,skylake\n"
    "hopper|up|1:00:00|8|UNLIMITED|16000|gpu:2|hopper,genoa\n"
)
_LIBRARIES = {"cuda": "cudart", "lapack": "openblas"}


def write_files(root, files):
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        if text.startswith("#!"):
            path.chmod(0o755)
    return root


def component(name, **changes):
    root = f"/sw/{name}"
    facts = {
        "version": "1.0",
        "root": root,
        "vendor": "OpenBLAS" if name == "lapack" else None,
        "origin": "module",
        "module": f"{name}/1.0",
        "requested": True,
        "include_dirs": (f"{root}/include",),
        "library_dirs": (f"{root}/lib",),
        "libraries": (f"{root}/lib/lib{_LIBRARIES.get(name, name)}.so",),
        "programs": {"nvcc": f"{root}/bin/nvcc"} if name == "cuda" else {},
    }
    return Component(**{**facts, **changes})


def loaded(*names, **changes):
    return {name: component(name, **changes) for name in names}


def survey(components=None, env=None, modules=None):
    components = components or {}
    compilers = {
        language: Component("12.2", "/usr", "GCC", "system", None, False, programs={"compiler": f"/usr/bin/{program}"})
        for language, program in (("c", "gcc"), ("cxx", "g++"))
    }
    if modules is None:
        modules = [LoadedModule(found.module) for found in components.values() if found.module]
    state = ModuleState(ModuleSystem("lmod", ("/lmod/libexec/lmod",), "/sw/modules", {}), tuple(modules))
    return Survey({"HOME": "/home/u", "PATH": "/usr/bin", **(env or {})}, state, Stack({**compilers, **components}))


def plan(project=EXAMPLE, components=None, env=None, partitions=PARTITIONS, cmake=(3, 25), **options):
    tools = BuildTools("/usr/bin/cmake" if cmake else None, cmake, "/usr/bin/ninja", "/usr/bin/make")
    source = read_source(str(project))
    facts = Facts(
        survey(components, env), source, tools, load_site(None), partitions, "/venv/bin/python", "abcd", 0o022, 4
    )
    return make_plan(facts, Options(**options))


def ids(findings):
    """Of Findings, or of their JSON."""
    return [finding["id"] if isinstance(finding, dict) else finding.id for finding in findings]
