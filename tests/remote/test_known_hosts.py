import base64
from types import SimpleNamespace

import pytest

from hpcinstall.findings import FindingError
from hpcinstall.remote.known_hosts import check_key
from hpcinstall.remote.ssh_config import Host, Route
from tests.support.samples import write_files

OURS, OTHER = (f"ssh-ed25519 {base64.b64encode(blob).decode()}" for blob in (b"ours", b"other"))


def host(folder, known="", **settings):
    file = write_files(folder, {"known hosts": known}) / "known hosts"
    settings = {"hostname": "login.site.org", "userknownhostsfile": f"{file} /nowhere", **settings}
    return Host("far", (), {"identityfile": [f"{folder}/key"], **{key: [value] for key, value in settings.items()}})


@pytest.mark.parametrize(
    ("known", "verdict"),
    [
        (f"a,login.site.org {OURS} a comment", None),
        (f"*.site.org {OTHER}\r\nnonsense\r\n*.SITE.org {OURS}\r\n", None),
        (f"*.site.org,!login.* {OURS}", "host-key-unknown"),
        (f"[login.site.org]:2222 {OURS}\n# login.site.org {OURS}", "host-key-unknown"),
        (f"login.site.org {OTHER}", "host-key-changed"),
        (f"login.site.org {OURS}\n@revoked * {OURS}", "host-key-changed"),
    ],
)
def test_a_key_is_judged_as_ssh_would(tmp_path, known, verdict):
    try:
        check_key(host(tmp_path, known), "ssh-ed25519", b"ours", SimpleNamespace(can_answer=False))
        found = None
    except FindingError as error:
        found = error.findings[0].id
    assert found == verdict


def test_the_systems_ssh_is_taken_for_what_paramiko_lacks(tmp_path):
    def is_needed(**settings):
        return Route((host(tmp_path, **settings),), ("ssh",)).needs_system_ssh({"PATH": str(tmp_path)})

    assert not is_needed(gssapiauthentication="yes", proxycommand="none")
    assert is_needed(controlpath="~/.ssh/%C")
    assert is_needed(known=f"@cert-authority *.site.org {OTHER}")
    write_files(tmp_path, {"klist": "#!/bin/sh\n"})
    assert (is_needed(gssapiauthentication="yes"), is_needed()) == (True, False)
    write_files(tmp_path, {"key.pub": "sk-ssh-ed25519@openssh.com AAAA"})
    assert is_needed()
