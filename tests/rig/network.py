"""Machines on a private network: each is a network namespace with a home of its own, plugged into one switch.

The namespaces have no names and no route out, so parallel tests share nothing. Making them takes root, which an
ordinary user gets from sudo; what runs in them runs as that user.
"""

import contextlib
import json
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from subprocess import DEVNULL, PIPE

from rig.sandbox import LATTICES

_ROOT = [] if os.geteuid() == 0 else ["sudo", "-n"]
_AS_USER = [f"--setuid={os.getuid()}", f"--setgid={os.getgid()}"] if _ROOT else []
_SYSTEM = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
# An X server picks its number by trying abstract sockets, which a namespace has to itself, and would then replace
# another server's socket file, and its compiled keymap. sshd needs /run/sshd.
_PREPARE = f"""set -e; PATH={_SYSTEM}; ip link set lo up; mkdir -p -m 1777 /tmp/.X11-unix
mount -t tmpfs -o mode=1777 none /tmp/.X11-unix; mount -t tmpfs -o mode=755 none /run; mkdir /run/sshd
[ ! -d /var/lib/xkb ] || mount -t tmpfs -o mode=1777 none /var/lib/xkb
echo $$ $(readlink /proc/self/ns/net); exec cat"""


class Namespace:
    def __init__(self):
        command = [*_ROOT, "unshare", "--net", "--mount", "sh", "-c", _PREPARE]
        self._holder = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True)
        said = self._holder.stdout.readline().split()
        assert said, "Making a network namespace needs root, or sudo without a password."
        self.pid, self._identity = said

    def as_root(self, *argv):
        return [*_ROOT, "nsenter", f"--target={self.pid}", "--net", "env", f"PATH={_SYSTEM}", *map(str, argv)]

    def ip(self, *commands):
        subprocess.run(self.as_root("ip", "-batch", "-"), input="\n".join(commands), text=True, check=True)

    def processes(self):
        """The pid and command line of all that the test has started in it, and what those started."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if folder.name != self.pid and os.readlink(folder / "ns/net") == self._identity:
                    found[int(folder.name)] = (folder / "cmdline").read_text().replace("\0", " ").strip()
        return found

    def close(self):
        while left := self.processes():
            for pid in left:
                with contextlib.suppress(ProcessLookupError):
                    process = os.pidfd_open(pid)
                    try:
                        signal.pidfd_send_signal(process, signal.SIGKILL)
                        select.select([process], [], [], 5)
                    finally:
                        os.close(process)
        self._holder.communicate()


class Machine(Namespace):
    """`user` is its HOME, `home` its Lattices home, and `env` what its programs get."""

    def __init__(self, switch, name, number, env=None):
        super().__init__()
        self.name, self.address, self.port = name, f"10.0.0.{number}", f"port{number}"
        self._switch, self._started = switch, []
        self._owns_home = env is None
        self.env = dict(env or environment_of(tempfile.mkdtemp(prefix="lat-", dir="/tmp")))
        self.user, self.home = Path(self.env["HOME"]), Path(self.env["LATTICES_HOME"])

    def command(self, *argv, env=None):
        """The command line that runs a program on this machine, in its HOME."""
        enter = ["nsenter", f"--target={self.pid}", "--net", "--mount", *_AS_USER]
        variables = [f"{name}={value}" for name, value in (self.env | (env or {})).items()]
        return [*_ROOT, *enter, "env", "-i", f"--chdir={self.user}", *variables, *map(str, argv)]

    def run(self, *argv, env=None, status=0, input=None):
        done = subprocess.run(self.command(*argv, env=env), input=input or "", capture_output=True, text=True)
        assert done.returncode == status, f"{shlex.join(map(str, argv))}: {done.stdout}{done.stderr}"
        return done

    def start(self, *argv, env=None, **options):
        """Start a program that ends with the machine."""
        self._started.append(subprocess.Popen(self.command(*argv, env=env), **{"stdin": DEVNULL, **options}))
        return self._started[-1]

    def cli(self, *words, **options):
        return self.run(LATTICES, *words, **options)

    def call(self, method, **params):
        """Call a verb as the person at this machine."""
        return json.loads(self.cli("call", method, json.dumps(params)).stdout)

    def cut(self):
        """Drop its packets, and tell neither end."""
        self._switch.ip(f"link set {self.port} nomaster")

    def mend(self):
        self._switch.ip(f"link set {self.port} master switch")

    def close(self):
        """Returns its logs."""
        try:
            if (self.home / "run").is_dir():
                self.cli("daemon", "stop", "--all")
        finally:
            super().close()
        for process in self._started:
            process.wait()
        log = "".join(each.read_text() for each in self.home.glob("log/*.log"))
        if self._owns_home:
            shutil.rmtree(self.user, ignore_errors=True)
        return log


def environment_of(user):
    env = dict.fromkeys(("HOME", "TMUX_TMPDIR", "XDG_RUNTIME_DIR"), user)
    env |= {"LATTICES_HOME": f"{user}/.lattices", "PATH": f"{Path(LATTICES).parent}:{_SYSTEM}"}
    return env | {"SHELL": "/bin/bash", "LANG": "C.UTF-8", "TERMINAL": "xterm", "GSETTINGS_BACKEND": "keyfile"}


class Network(contextlib.AbstractContextManager):
    def __init__(self):
        self._switch = Namespace()
        self._switch.ip("link add name switch type bridge", "link set switch up")
        self._wires = []
        self.machines = []

    def machine(self, name, delay=0, env=None):
        """A new machine. `delay` is the seconds that its cable adds to a round trip."""
        self.machines.append(machine := Machine(self._switch, name, len(self.machines) + 1, env))
        if delay:
            wire = self._switch.as_root(sys.executable, Path(__file__).with_name("wire.py"), machine.port, "eth0")
            self._wires.append(subprocess.Popen([*wire, str(delay / 2)], stdin=PIPE, stdout=PIPE))
            assert self._wires[-1].stdout.readline()
        else:
            self._switch.ip(f"link add name {machine.port} type veth peer name eth0")
        self._switch.ip(f"link set eth0 netns {machine.pid}", f"link set {machine.port} master switch up")
        machine.ip(f"address add {machine.address}/24 dev eth0", "link set eth0 up")
        return machine

    def laptop(self, delay=0):
        """The sandbox's own user, with their daemon started on the network.

        The test's SDK, CLI and MCP clients reach that daemon as ever, and it reaches the other machines.
        """
        laptop = self.machine("laptop", delay, os.environ)
        laptop.cli("daemon", "status")
        return laptop

    def __exit__(self, *failure):
        logs = []
        with contextlib.ExitStack() as closing:
            closing.callback(self._switch.close)
            for wire in self._wires:
                closing.callback(wire.communicate)
            for machine in reversed(self.machines):
                closing.callback(lambda machine=machine: logs.append(machine.close()))
        assert "Traceback" not in "".join(logs), "".join(logs)
