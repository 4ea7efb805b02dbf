"""A real sshd on a machine of the test's network, with throwaway keys and an ssh config of the laptop's own."""

import os
import pwd
import shlex
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

from rig.clients import cli
from rig.network import environment_of
from rig.waiting import eventually

#: Where scripts/setup puts sshd on a machine that has none.
UNPACKED = Path(__file__).parents[2] / ".cache" / "sshd"


def sshd_command():
    """A newer sshd runs parts of itself, which it looks for where its package would have put them."""
    program = shutil.which("sshd", path=f"{UNPACKED}/usr/sbin:{UNPACKED}/usr/bin:/usr/sbin:/usr/bin")
    assert program, "There is no sshd. Run `scripts/setup tour`."
    parts = UNPACKED.glob("usr/lib*/openssh/sshd-*")
    options = {"sshd-session": "SshdSessionPath", "sshd-auth": "SshdAuthPath"}
    return [program, *(f"-o{options[each.name]}={each}" for each in parts if each.name in options)]


def new_key(path):
    """Returns the public half."""
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


class Ssh:
    """The laptop's ssh, or with none the sandbox's. Its daemon reads `config`, and nothing of the real user's."""

    def __init__(self, laptop=None):
        self.folder = (laptop.user if laptop else Path.home()) / "ssh"
        self.folder.mkdir()
        self.config, self.known_hosts = self.folder / "config", self.folder / "known_hosts"
        self._public = new_key(self.folder / "key")
        self.config.write_text(
            f"User {pwd.getpwuid(os.getuid()).pw_name}\nPort 2222\nIdentityFile {self.folder}/key\nIdentitiesOnly yes\n"
            f"IdentityAgent none\nUserKnownHostsFile {self.known_hosts}\nGlobalKnownHostsFile /dev/null\n"
        )
        (laptop.cli if laptop else cli)("settings", "set", "hosts.sshConfig", self.config)

    def serve(self, machine, **env):
        """Let the laptop log in to a machine by its name. A login gets the machine's environment, and `env`."""
        sshd = self._sshd(machine, env, f"HostName {machine.address}", f"[{machine.address}]:2222")
        machine.start(*sshd, "-D", f"-oListenAddress={machine.address}:2222")
        eventually(lambda: "Server listening" in (machine.user / "sshd/log").read_text())
        return machine

    def serve_without_port(self, name, user):
        """A host that is only another home folder, and needs no root: ssh starts its sshd through a pipe."""
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        host = SimpleNamespace(name=name, user=user, env=environment_of(str(user)))
        sshd = self._sshd(host, {}, f"HostKeyAlias {name}", name)
        with self.config.open("a") as config:
            config.write(f"  ProxyCommand {shlex.join(map(str, sshd))} -i\n")
        return host

    def logins(self, machine):
        return (machine.user / "sshd/log").read_text().count("Accepted publickey")

    def _sshd(self, machine, env, option, known_as):
        folder = machine.user / "sshd"
        folder.mkdir(parents=True)
        (folder / "log").touch()
        (folder / "authorized_keys").write_text(self._public)
        variables = " ".join(f'"{name}={value}"' for name, value in (machine.env | env).items())
        (folder / "config").write_text(
            f"HostKey {folder}/key\nAuthorizedKeysFile {folder}/authorized_keys\nSetEnv {variables}\nPidFile none\n"
            "StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n"
        )
        with self.known_hosts.open("a") as known, self.config.open("a") as config:
            known.write(f"{known_as} {new_key(folder / 'key')}")
            config.write(f"Host {machine.name}\n  {option}\n")
        return [*sshd_command(), "-E", folder / "log", "-f", folder / "config"]
