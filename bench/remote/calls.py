"""One host: beside `ssh host wmctrl -l`, on a cable with no delay and on one with 20 ms."""

import contextlib
import json
import shlex
import time
from subprocess import PIPE

from rig.network import Network
from rig.sandbox import LATTICES
from rig.ssh import Ssh
from rig.waiting import eventually

import lattices
from bench.harness import Contender, interleave

DELAY_MS, WINDOWS = 20, 5


class Shell:
    """A shell on the laptop, so that no command pays for entering its namespace."""

    def __init__(self, laptop):
        self._shell = laptop.start("sh", stdin=PIPE, stdout=PIPE, text=True)

    def __call__(self, *argv):
        print(f"{shlex.join(map(str, argv))} </dev/null; echo END", file=self._shell.stdin, flush=True)
        return "".join(iter(self._shell.stdout.readline, "END\n"))


class Mcp:
    def __init__(self, laptop, host):
        self._server = laptop.start(LATTICES, "mcp", "--host", host, stdin=PIPE, stdout=PIPE, text=True)

    def __call__(self, tool):
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool}}
        print(json.dumps(request), file=self._server.stdin, flush=True)
        return json.loads(self._server.stdout.readline())["result"]["structuredContent"]


def run(bench):
    with Network() as network, contextlib.ExitStack() as clients:
        laptop = network.laptop()
        ssh, hosts = Ssh(laptop), {}
        for name, delay in (("near", 0), ("far", DELAY_MS)):
            machine = network.machine(name, delay / 1000)
            screen = machine.call("desktop.open", size="1280x800")["env"]
            ssh.serve(machine, DISPLAY=screen["DISPLAY"], XAUTHORITY=screen["XAUTHORITY"])
            hosts[name] = clients.enter_context(lattices.connect(host=name))
            for _ in range(WINDOWS):
                hosts[name].apps.open("xterm")
            machine.call("gateway.start")
            laptop.call("hosts.pair", name=f"{name}-paired", link=machine.call("gateway.invite", approve=True)["link"])
            listing(bench, laptop, ssh, name, hosts[name], f"{delay} ms of delay" if delay else "no delay")
        round_trips(bench, hosts)
        cutting(bench, machine)


def listing(bench, laptop, ssh, name, client, link):
    shell, tool = Shell(laptop), Mcp(laptop, name)
    paired = lattices.connect(host=f"{name}-paired")
    plain = ["ssh", "-F", ssh.config]
    shared = [*plain, f"-oControlPath={ssh.folder}/%h", "-oControlMaster=auto", "-oControlPersist=60"]

    def all_there(_, listed):
        return (listed.lower().count("\n") if isinstance(listed, str) else len(listed)) >= WINDOWS

    def contender(label, act):
        return Contender(label, lambda _: act(), all_there)

    ours = {
        "SDK": contender("SDK", lambda: client.windows.list().windows),
        "MCP": contender("MCP", lambda: tool("windows_list")["windows"]),
        "CLI": contender("CLI", lambda: shell(LATTICES, "--host", name, "windows", "list")),
        "gateway, SDK": contender("gateway, SDK", lambda: paired.windows.list().windows),
        "gateway, CLI": contender("gateway, CLI", lambda: shell(LATTICES, "--host", f"{name}-paired", "windows")),
    }
    peers = {
        10: contender("`ssh host wmctrl -l`", lambda: shell(*plain, name, "wmctrl", "-l")),
        2: contender("with connection sharing", lambda: shell(*shared, name, "wmctrl", "-l")),
    }
    timings = interleave([*ours.values(), *peers.values()], samples=20)
    paired.close()
    for surface in ours:
        ratios = {target: timings[peer.name].median / timings[surface].median for target, peer in peers.items()}
        bench.report(
            f"List a host's windows, {link} ({surface})",
            timings[surface],
            "; ".join(f"{peer.name} {timings[peer.name]}" for peer in peers.values()),
            " and ".join(f"{ratio:.1f}×" for ratio in ratios.values()) + " faster",
            "10× and 2×",
            all(ratio >= target for target, ratio in ratios.items()),
        )


def round_trips(bench, hosts):
    """Counted as the time that the delay adds, since the work is the same on both hosts."""
    wids = {client: client.windows.list().windows[0].wid for client in hosts.values()}

    def batch(client):
        place = {"type": "window.place", "target": {"kind": "wid", "wid": wids[client]}}
        ran = client.intents.run(actions=[place | {"args": {"placement": side}} for side in ["left", "right"] * 10])
        return ran.ok and len(ran.steps) == 20

    works = {
        "A warm call": lambda client: len(client.windows.list().windows) == WINDOWS,
        "A batch of 20 placements": batch,
        "A screenshot, with its file": lambda client: client.capture.screenshot(display=0).width == 1280,
    }
    for work, act in works.items():
        both = [Contender(name, lambda _, act=act, on=hosts[name]: act(on), lambda _, done: done) for name in hosts]
        near, far = interleave(both, samples=15).values()
        trips = (far.median - near.median) / DELAY_MS
        shown = f"the same with no delay {near}"
        target = ("", None) if "file" in work else ("1", trips < 1.5)
        bench.report(f"{work}, {DELAY_MS} ms of delay (SDK)", far, shown, f"{trips:.1f} round trips", *target)


def cutting(bench, machine):
    with lattices.connect(host=machine.name, agent="bench") as agent:
        agent.computer.lease("bench", "A task")
        machine.cut()
        start = time.monotonic()
        eventually(lambda: not machine.call("computer.status")["leases"])
        took = time.monotonic() - start
    bench.report("From a cut link until its lease has ended", f"{took:.1f} s", target="12 s", met=took <= 12)
