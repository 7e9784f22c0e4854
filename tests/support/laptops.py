"""A laptop, and a real sshd of its own on the test cluster's login node, with an empty home behind it."""

import shlex
import socket
import subprocess

import pexpect

from tests.support.clusters import as_root
from tests.support.samples import write_files
from tests.support.shells import Shell, cached, wait_until


def keygen(*arguments):
    subprocess.run(["ssh-keygen", "-q", *map(str, arguments)], check=True)


class Sshd:
    def __init__(self, cluster, home):
        self.cluster, self.home, self._pid_file = cluster, home, home.with_suffix(".pid")
        with socket.socket() as held:
            held.bind(("127.0.0.1", 0))
            self.port = held.getsockname()[1]
        # No package index answers there.
        profile = f"cd; module use {cached('stack/modulefiles')}; export PIP_INDEX_URL=http://127.0.0.1:9/simple\n"
        write_files(home, {".bash_profile": profile})

    def start(self, *settings, first="true"):
        """`settings` win over the cluster's own. `first` runs as root, in mounts of its own."""
        self.stop()
        usual = (self.cluster / "ssh/sshd_config").read_text().splitlines()
        lines = [
            *settings,
            f"ListenAddress 127.0.0.1:{self.port}",
            f"PidFile {self._pid_file}",
            f"SetEnv SLURM_CONF={self.cluster}/etc/slurm.conf HOME={self.home}",
            *(line for line in usual if not line.startswith(("ListenAddress", "PidFile", "SetEnv"))),
        ]
        self.home.with_suffix(".conf").write_text("\n".join(lines) + "\n")
        line = f"{first}; /usr/sbin/sshd -f {self.home}.conf -E {self.home}.log"
        as_root(self.cluster, f"unshare --mount bash -ec {shlex.quote(line)}")
        wait_until(self._pid_file.exists)

    def stop(self):
        """With its sessions, as when a login node is rebooted."""
        if self._pid_file.exists():
            line = """pid=$(<"$0"); own=$(pgrep -d, -P $pid || echo $pid)
            kill -9 $pid ${own//,/ } $(pgrep -P $own sshd) 2>/dev/null || true"""
            as_root(self.cluster, f"bash -c {shlex.quote(line)} {self._pid_file}")
            self._pid_file.unlink()

    def logins(self):
        return self.home.with_suffix(".log").read_text().count("Accepted ")


class Laptop(Shell):
    """`hpcinstall --host far` reaches that sshd."""

    @classmethod
    def before(cls, sshd, folder, transport):
        launcher = ["env", "-i", f"HOME={folder}", f"PATH={cached('venv3.13/bin')}:/usr/bin:/bin"]
        launcher += [f"XDG_CACHE_HOME={cached('laptop')}", f"HPCINSTALL_TRANSPORT={transport}"]
        laptop = cls([*launcher, "setsid", "--wait", "bash", "-c"], f"PROJECTS={sshd.cluster}/projects", folder)
        laptop.sshd = sshd
        key = (sshd.cluster / "ssh/host_key.pub").read_text()
        write_files(folder, {"known": f"[127.0.0.1]:{sshd.port} {key}"})
        laptop.configure()
        return laptop

    def configure(self, *lines, key=None):
        usual = [
            "Host *",
            "HostName 127.0.0.1",
            f"Port {self.sshd.port}",
            "User hpcuser",
            f"IdentityFile {key or self.sshd.cluster / 'ssh/id_ed25519'}",
            f"UserKnownHostsFile {self.folder}/known",
        ]
        write_files(self.folder, {".ssh/config": "\n".join([*lines, *usual]) + "\n"})

    def terminal(self, line):
        program, *arguments = (word for word in self.argv(f"export TERM=xterm; {line}") if word not in _NO_TERMINAL)
        return pexpect.spawn(program, arguments, encoding="utf-8", timeout=90, dimensions=(24, 100))


_NO_TERMINAL = ("setsid", "--wait")


def status_of(child):
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus
