"""An SSH server that wants a password and then a one-time code, which sshd cannot do without PAM."""

import socket
import subprocess
from contextlib import contextmanager, suppress
from threading import Thread

import paramiko

PASSWORD, CODE = "pass word", "493817"


class _Server(paramiko.ServerInterface):
    def __init__(self, env, logins):
        self._env, self._logins, self._wanted = env, logins, []

    def get_allowed_auths(self, username):
        return "keyboard-interactive"

    def check_auth_interactive(self, username, submethods):
        self._wanted = [PASSWORD, CODE]
        return paramiko.InteractiveQuery("", "", ("Password: ", False))

    def check_auth_interactive_response(self, responses):
        if responses != [self._wanted.pop(0)]:
            return paramiko.AUTH_FAILED
        if self._wanted:
            return paramiko.InteractiveQuery("", "Look at your phone.", ("Verification code: ", True))
        self._logins.append("accepted")
        return paramiko.AUTH_SUCCESSFUL

    def check_channel_request(self, kind, chanid):
        return paramiko.OPEN_SUCCEEDED

    def check_channel_exec_request(self, channel, command):
        pipe = subprocess.PIPE
        child = subprocess.Popen(["bash", "-c", command], stdin=pipe, stdout=pipe, bufsize=0, env=self._env)
        for job in ((channel.recv, child.stdin.write, child.stdin), (child.stdout.read, channel.sendall, channel)):
            Thread(target=_pump, args=job, daemon=True).start()
        return True


def _pump(read, write, end):
    with suppress(OSError, EOFError):
        while data := read(4096):
            write(data)
        end.close()


@contextmanager
def code_server(host_key, env):
    """Its port, and a list with an entry for each login. Commands run on this machine, in `env`."""
    logins = []

    def serve():
        with suppress(OSError, EOFError, paramiko.SSHException):
            while True:
                transport = paramiko.Transport(listener.accept()[0])
                transport.add_server_key(paramiko.PKey.from_path(host_key))
                transport.start_server(server=_Server(env, logins))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1], logins
