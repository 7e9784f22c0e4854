"""Decide which components a build uses: a module that the user loaded is a request."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from hpcinstall.components.catalog import catalog
from hpcinstall.components.model import Component
from hpcinstall.findings import Finding
from hpcinstall.planner.inputs import Options
from hpcinstall.planner.plan import Feature
from hpcinstall.slurm.model import JobRequest, Partition
from hpcinstall.source.model import Source, Switch, Use, cmake_truth

_ON_LINUX = {"UNIX": True, "WIN32": False, "APPLE": False, "MSVC": False, "TRUE": True, "FALSE": False}


@dataclass(frozen=True)
class FeatureChoice:
    features: dict[str, Feature]  # lacks those that the project decides for itself
    defines: dict[str, str]
    findings: tuple[Finding, ...]


def choose_features(
    source: Source,
    components: Mapping[str, Component],
    options: Options,
    gpu_archs: Sequence[str],
    named: Sequence[Partition] = (),
) -> FeatureChoice:
    """`named` are the partitions of -p."""
    chooser = _Chooser(source, components, options)
    features = chooser.choose(_gpu_target(options.job, gpu_archs, named))
    return FeatureChoice(features, chooser.defines(features), tuple(chooser.findings(features)))


def _gpu_target(given: JobRequest, gpu_archs: Sequence[str], named: Sequence[Partition]) -> str | None:
    """How the user aimed at a GPU, if they did. That asks for the toolkit."""
    if gpu_archs:
        return "a GPU architecture is given"
    if given.asks_for_gpu:
        return "the job asks for a GPU"
    nodes = [node for partition in named for node in partition.node_types]
    # A partition for all kinds of work is no GPU partition, even if some of its nodes have one.
    return f"{given.partition} is a GPU partition" if nodes and all(node.has_gpu for node in nodes) else None


class _Chooser:
    def __init__(self, source: Source, components: Mapping[str, Component], options: Options) -> None:
        self._source = source
        self._components = components
        self._options = options
        self._given = {name: cmake_truth(value) for name, value in options.defined.items()}

    def choose(self, gpu_target: str | None) -> dict[str, Feature]:
        features = {name: feature for name in catalog() if (feature := self._users_word(name))}
        for name in catalog():
            found = self._components.get(name)
            if self._is_open(name, features) and self._is_usable(name) and found and found.requested:
                features[name] = self._feature(name, True, f"{found.module} is loaded" if found.module else "given")
        for name, found in self._components.items():
            if name in catalog() and catalog()[name].needs == "cuda" and found.requested and name not in features:
                gpu_target = gpu_target or f"{found.module or name} is a GPU library"
        if "cuda" not in features and gpu_target and self._is_usable("cuda"):
            features["cuda"] = self._feature("cuda", True, gpu_target)
        # A switch that is turned on can make another component required, so go on until nothing changes.
        while more := self._needed(features):
            features.update(more)
        # Left to itself, a project would find some nvcc and build for a stock list of GPUs.
        if "cuda" not in features and self._is_usable("cuda"):
            features["cuda"] = self._feature("cuda", False, "nothing asks for it; --with cuda does")
        for name, entry in catalog().items():
            if name not in features and not self._is_open(name, features) and self._is_usable(name):
                features[name] = self._feature(name, False, f"it needs {entry.needs}")
        return dict(sorted(features.items()))

    def defines(self, features: Mapping[str, Feature]) -> dict[str, str]:
        defines = {}
        values = self._values(features)
        for name, feature in features.items():
            defines.update({switch.variable: "ON" if feature.enabled else "OFF" for switch in feature.switches})
            if not feature.enabled:
                reachable = [use for use in self._uses(name) if _judge(use, values) is not False]
                # CMake refuses to disable a package that is REQUIRED.
                packages = {use.package for use in reachable} - {use.package for use in reachable if use.required}
                defines.update({f"CMAKE_DISABLE_FIND_PACKAGE_{p}": "ON" for p in sorted(filter(None, packages))})
                if name == "cuda" and reachable:
                    defines["CMAKE_CUDA_COMPILER"] = "NOTFOUND"  # what check_language(CUDA) then reports
        return defines

    def findings(self, features: Mapping[str, Feature]) -> Iterator[Finding]:
        for name, feature in features.items():
            entry = catalog()[name]
            requirement = self._requirement(name, features)
            if feature.enabled and name not in self._components:
                fix = f"load its module (`module avail {name}` lists them), or add -e {name.upper()}_ROOT=DIR"
                can_do_without = name not in self._options.with_ and not self._requirement(name, self._off(name))
                yield Finding(
                    f"{name}-not-found",
                    "error",
                    f"{entry.title} is needed, and was not found\n{feature.reason}\n"
                    "its files are in no loaded module, no search path and no system directory",
                    f"{fix}; or add --without {name}" if can_do_without else fix,
                )
            elif not feature.enabled and requirement:
                yield Finding(
                    "feature-required",
                    "error",
                    f"the project cannot be built without {entry.title}\n"
                    f"{requirement.location} requires it, and it is off: {feature.reason}",
                    "drop that option, or turn off the part that needs it with -D NAME=OFF",
                )

    def _users_word(self, name: str) -> Feature | None:
        # A -D on one of several switches says nothing about the others, so they keep their defaults.
        set_by_user = [switch.variable for switch in self._switches(name) if switch.variable in self._given]
        turned_on = [variable for variable in set_by_user if self._given[variable]]
        if name in self._options.without:
            return self._feature(name, False, f"--without {name}")
        if name in self._options.with_:
            return self._feature(name, True, f"--with {name}")
        if turned_on:
            return Feature(True, f"-D {turned_on[0]} is on")
        if set_by_user and not self._requirement(name, {}):
            return Feature(False, f"-D {set_by_user[0]} is off")
        return None

    def _needed(self, features: Mapping[str, Feature]) -> dict[str, Feature]:
        needed = {}
        for name, entry in catalog().items():
            if self._is_open(name, features) and (use := self._requirement(name, features)):
                needed[name] = Feature(True, f"{use.location} requires it")
            if entry.needs and entry.needs not in features and name in features and features[name].enabled:
                needed[entry.needs] = self._feature(entry.needs, True, f"{entry.title} needs it")
        return needed

    def _is_open(self, name: str, features: Mapping[str, Feature]) -> bool:
        """Not decided yet, and not ruled out by what it needs being off."""
        base = features.get(catalog()[name].needs or "")
        return name not in features and (base is None or base.enabled)

    def _is_usable(self, name: str) -> bool:
        own = {switch.variable for switch in self._source.switches}
        values = {variable: value for variable, value in self._values({}).items() if variable not in own}
        return bool(self._switches(name)) or any(_judge(use, values) is not False for use in self._uses(name))

    def _requirement(self, name: str, features: Mapping[str, Feature]) -> Use | None:
        values = self._values(features)
        return next((use for use in self._uses(name) if use.required and _judge(use, values)), None)

    def _values(self, features: Mapping[str, Feature]) -> dict[str, bool]:
        ours = {switch.variable: feature.enabled for feature in features.values() for switch in feature.switches}
        return {**_ON_LINUX, **self._source.option_defaults, **ours, **self._given}

    def _off(self, name: str) -> dict[str, Feature]:
        return {name: self._feature(name, False, "")}

    def _feature(self, name: str, enabled: bool, reason: str) -> Feature:
        return Feature(enabled, reason, tuple(s for s in self._switches(name) if s.variable not in self._given))

    def _switches(self, name: str) -> list[Switch]:
        return [switch for switch in self._source.switches if switch.component == name]

    def _uses(self, name: str) -> list[Use]:
        return [use for use in self._source.uses if use.component == name]


def _judge(use: Use, values: Mapping[str, bool]) -> bool | None:
    """Whether configuring gets to this place; None if that cannot be told."""
    holds = [values[g.variable] == g.wanted if g.variable and g.variable in values else None for g in use.guards]
    return False if False in holds else None if None in holds else True
