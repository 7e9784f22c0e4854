"""`site check`, from the file's text to its trial builds. Each part runs only if those before it passed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from hpcinstall.admin.checking import Subject, check_login_node, check_text
from hpcinstall.admin.checking_slurm import check_slurm
from hpcinstall.admin.trial_builds import TrialBuild, build_on_each
from hpcinstall.findings import Finding, has_error, worst_first
from hpcinstall.site.load import locate
from hpcinstall.slurm.model import JobRequest
from hpcinstall.workflow.probing import Cluster
from hpcinstall.workflow.site_shell import with_base_modules


def check_config(
    name: str, is_live: bool, builds: bool, given: JobRequest, env: Mapping[str, str], say: Callable[[str], None]
) -> tuple[Sequence[Finding], Sequence[TrialBuild]]:
    subject = Subject(locate(name, "site check"))
    findings = list(check_text(subject, env))
    if not is_live:
        return findings, ()
    findings += check_login_node(subject, env)
    env, _ = with_base_modules(subject.site, subject.site.modules.base, env)  # one may bring Slurm's commands
    cluster = Cluster.read(given, subject.site, env) if builds else Cluster.find(given, subject.site, env)
    if not cluster:
        unchecked = Finding(
            "not-checked",
            "warning",
            "there is no Slurm here, so nothing about jobs was checked",
            "run it on a login node",
        )
        return worst_first([*findings, unchecked]), ()
    findings += check_slurm(subject, cluster, JobRequest(account=given.account, qos=given.qos))
    done = build_on_each(cluster, given, say) if builds and not has_error(findings) else []
    return worst_first([*findings, *(finding for build in done for finding in build.findings)]), done
