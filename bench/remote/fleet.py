"""Ten hosts at once, and what a hidden desktop costs."""

import contextlib
import time

import psutil
from rig.network import Network
from rig.ssh import Ssh

import lattices
from bench.harness import Contender

HOSTS, DESKTOPS = 10, 4


def run(bench):
    with Network() as network:
        ssh = Ssh(network.laptop(delay=0.02))
        machines = [ssh.serve(network.machine(f"host{number}")) for number in range(HOSTS)]
        names = [each.name for each in machines]
        with lattices.connect() as person, lattices.connect(host=names[0]) as one:
            opened = person.hosts.call("desktop.open", {"size": "320x240"}, hosts=names).results
            assert not [each.error for each in opened if each.error], opened
            bench.compare(
                f"List the windows of {HOSTS} hosts, 20 ms of delay (SDK)",
                Contender(
                    "ten",
                    lambda _: person.hosts.call("windows.list", hosts=names).results,
                    lambda _, results: [each.host for each in results if not each.error] == names,
                ),
                Contender("one host", lambda _: one.windows.list(), lambda _, listed: listed.windows == []),
                within=2,
            )
            person.hosts.call("daemon.stop", {"all": True}, hosts=names)
        costs(bench, machines[0])


def _used(machine):
    """Megabytes, with each shared page divided among its users, and seconds of a core."""
    megabytes = seconds = 0
    for pid in machine.processes():
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            megabytes += process.memory_full_info().pss / 1e6
            seconds += sum(process.cpu_times()[:4])
    return megabytes, seconds


def costs(bench, machine):
    """Each figure is what one more adds: the mean over those after the first."""

    def edit(agent, name):
        agent.computer.type("An order of apples", app="mousepad", desktop=name)
        return agent.computer.observe(app="mousepad", desktop=name)

    def open_editor(agent, name):
        agent.apps.open("mousepad", desktop=name)
        edit(agent, name)

    stages = {
        "an empty 1080p hidden desktop": lambda agent, name: agent.desktop.open(name),
        "Mousepad on it, in use": open_editor,
        "an agent's browser with a blank page": lambda agent, name: agent.browser.open("about:blank"),
    }
    with contextlib.ExitStack() as clients:
        names = [f"worker{number}" for number in range(DESKTOPS + 1)]
        first, *others = [(clients.enter_context(lattices.connect(host=machine.name, agent=n)), n) for n in names]
        for stage in stages.values():
            stage(*first)
        time.sleep(1)
        bench.report("Memory of a host with one desktop, Mousepad and a browser", f"{_used(machine)[0]:.0f} MB")
        for what, stage in stages.items():
            before = _used(machine)[0]
            for each in others:
                stage(*each)
            time.sleep(1)
            bench.report(f"Memory of one more: {what}", f"{(_used(machine)[0] - before) / DESKTOPS:.0f} MB")
        before = _used(machine)[1]
        for each in others * 5:
            edit(*each)
        took = (_used(machine)[1] - before) / (5 * DESKTOPS)
        bench.report("Processor time to type a line and read the window", f"{1000 * took:.0f} ms")
        time.sleep(3)
        before = _used(machine)[1]
        time.sleep(5)
        idle = (_used(machine)[1] - before) / 5 / len(names)
        bench.report("Processor time of one such desktop, idle", f"{idle:.1%} of a core")
