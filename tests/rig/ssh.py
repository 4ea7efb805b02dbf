"""A real sshd on a machine of the test's network, with throwaway keys and an ssh config of the laptop's own."""

import os
import pwd
import shutil
import subprocess

from rig.waiting import eventually


def new_key(path):
    """Returns the public half."""
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


class Ssh:
    """The laptop's ssh. Its daemon reads `config`, and nothing of the real user's."""

    def __init__(self, laptop):
        self.folder = laptop.user / "ssh"
        self.folder.mkdir()
        self.config, self.known_hosts = self.folder / "config", self.folder / "known_hosts"
        self._public = new_key(self.folder / "key")
        self.config.write_text(
            f"User {pwd.getpwuid(os.getuid()).pw_name}\nPort 2222\nIdentityFile {self.folder}/key\nIdentitiesOnly yes\n"
            f"IdentityAgent none\nUserKnownHostsFile {self.known_hosts}\nGlobalKnownHostsFile /dev/null\n"
        )
        laptop.call("settings.set", name="hosts.sshConfig", value=str(self.config))

    def serve(self, machine, **env):
        """Let the laptop log in to a machine by its name. A login gets the machine's environment, and `env`."""
        folder = machine.user / "sshd"
        folder.mkdir()
        (folder / "authorized_keys").write_text(self._public)
        variables = " ".join(f'"{name}={value}"' for name, value in (machine.env | env).items())
        (folder / "config").write_text(
            f"ListenAddress {machine.address}:2222\nHostKey {folder}/key\nAuthorizedKeysFile {folder}/authorized_keys\n"
            "StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n"
            f"PidFile none\nSetEnv {variables}\n"
        )
        with self.known_hosts.open("a") as known, self.config.open("a") as config:
            known.write(f"[{machine.address}]:2222 {new_key(folder / 'key')}")
            config.write(f"Host {machine.name}\n  HostName {machine.address}\n")
        (log := folder / "log").touch()
        machine.start(shutil.which("sshd", path="/usr/sbin:/usr/bin"), "-D", "-E", log, "-f", folder / "config")
        eventually(lambda: "Server listening" in log.read_text())
        return machine

    def logins(self, machine):
        return (machine.user / "sshd/log").read_text().count("Accepted publickey")
