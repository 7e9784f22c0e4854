"""`site init`: a commented config for the live cluster, from Slurm, the probe cache and the module system."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hpcinstall.components.module_names import is_of_kind
from hpcinstall.hardware.targets import Target, age_text
from hpcinstall.modules.offers import list_offers
from hpcinstall.modules.state import read_module_state
from hpcinstall.render.text import templates
from hpcinstall.site.load import load_site
from hpcinstall.slurm.model import JobRequest, format_minutes
from hpcinstall.workflow.probing import Cluster

_KINDS_SHOWN = ("cuda", "rocm", "cudnn", "nccl", "lapack", "mpi", "gcc")
# What gives a convention away, in the names and values of the shell's variables.
_SIGNS = {
    "cray-pe": r"^(CRAYPE_VERSION|CRAY_CPU_TARGET)=",
    "bright": r"^MODULEPATH=.*/cm/(shared|local)/",
    "openhpc": r"^MODULEPATH=.*/opt/ohpc/",
    "aws-parallelcluster": r"^MODULEPATH=.*/opt/amazon/",
    "easybuild": r"^(EBROOT|EASYBUILD_)|^MODULEPATH=.*/modules/all\b",
}


def config_text(env: Mapping[str, str]) -> str:
    """No config is read, so that what it prints stands alone."""
    cluster = Cluster.find(JobRequest(), load_site(), env)
    variables = "\n".join(f"{name}={value}" for name, value in env.items())
    convention = next((name for name, sign in _SIGNS.items() if re.search(sign, variables, re.MULTILINE)), None)
    facts = {"convention": convention, **_of_modules(env), **(_of_slurm(cluster) if cluster else {"cluster": None})}
    return templates().get_template("site-config.yaml.j2").render(facts)


def _of_modules(env: Mapping[str, str]) -> dict[str, Any]:
    state = read_module_state(env)
    offers = list_offers(state.system, env) if state.system and state.system.command else []
    offers.sort(key=lambda offer: not offer.is_default)
    of_kind = {kind: names for kind in _KINDS_SHOWN if (names := [o.name for o in offers if is_of_kind(o.name, kind)])}
    init = f"{env.get('MODULESHOME')}/init/bash"
    return {
        "init": init if state.system and os.path.isfile(init) else None,
        "base": [module.name for module in state.modules if module.reason in ("sticky", "site-default")],
        "offers": of_kind,
        "example": [names[0] for names in of_kind.values()][:2] or ["cuda/12.4", "nccl/2.26.*"],
    }


def _of_slurm(cluster: Cluster) -> dict[str, Any]:
    usable = sorted((p for p in cluster.partitions if p.is_up and p.node_types), key=lambda p: not p.is_default)
    # One for GPUs alone comes before one for all kinds of work.
    with_gpus = sorted((p for p in usable if p.has_gpu), key=lambda p: not all(n.has_gpu for n in p.node_types))
    gpu_nodes = [node for partition in with_gpus for node in partition.node_types if node.has_gpu]
    targets = cluster.node_types(JobRequest())
    reached = {target.reaches_index for target in targets} - {None}
    return {
        "cluster": cluster.name,
        "cpu_partition": next((p.name for p in usable if not all(n.has_gpu for n in p.node_types)), None),
        "gpu_partitions": [partition.name for partition in with_gpus],
        "gpu_request": "gres" if not gpu_nodes or any(n.gpus for n in gpu_nodes) else gpu_nodes[0].gpu_feature,
        "limits": {p.name: format_minutes(p.max_minutes or 24 * 60) for p in usable},
        "nodes": list(_node_entries(targets)),
        "reachable": reached.pop() if len(reached) == 1 else None,
    }


def _node_entries(targets: Sequence[Target]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each with its comment. A kind that no key can tell from another gets only that."""
    for target in targets:
        others = [other for other in targets if other.partition == target.partition and other is not target]
        keys = {"partition": target.partition, **({"gres": target.gres} if target.gres else {})}
        alike = [other for other in others if not target.gres or other.gres == target.gres]
        feature = next((f for f in target.features if not any(f in other.features for other in alike)), None)
        keys.update({"feature": feature} if alike and feature else {})
        is_seen = target.gpu_known_by == "job"
        facts = {
            "gpu": target.gpu,
            "gpu_arch": ",".join(target.gpu_archs),
            "driver": target.driver if is_seen and re.fullmatch(r"[\d.]+", target.driver or "") else None,
            "cpu": target.cpu if target.os or target.age_days is None else None,  # no guess among what was seen
        }
        known = {key: value for key, value in facts.items() if value}
        basis = (
            "by Slurm's names; `hpcinstall probe` would tell more"
            if known
            else "not known; run `hpcinstall probe`, then this again"
        )
        basis = basis if target.age_days is None else f"seen {age_text(target.age_days)}"
        if alike and not feature:
            yield f"{target.label}: no Gres or feature tells these from the others in {target.partition}", {}
        else:
            yield f"{target.label}: {basis}", {**keys, **known} if known else {}
