"""What the processes cost: start-up, memory and wakeups."""

import contextlib
import os
import time
from pathlib import Path

import psutil
from rig import tmux
from rig.desktop import Desktop

import lattices
from bench import peers
from bench.harness import Contender

_IDLE_SECONDS = 10


def megabytes(pid):
    return psutil.Process(pid).memory_info().rss / 1e6


def wakeups(pid, thread="*"):
    """Context switches of one of a process's threads, or of all."""
    lines = (
        line for each in Path(f"/proc/{pid}/task").glob(f"{thread}/status") for line in each.read_text().splitlines()
    )
    return sum(int(line.split()[1]) for line in lines if "ctxt_switches" in line)


def run(bench):
    def listing(start):
        return lambda _: (server := start(), server.request("tools/list"))

    def listed(sample, result):
        result[0].close()
        return result[1]["tools"]

    bench.compare(
        "`lattices mcp`, start to `tools/list`",
        Contender("Lattices", listing(peers.lattices), listed),
        Contender("Playwright MCP", listing(peers.playwright_mcp), listed),
        faster=10,
        samples=10,
    )
    with contextlib.closing(Desktop(bench.home.parent)) as desktop:
        os.environ["DISPLAY"] = desktop.display
        with peers.lattices() as server, peers.playwright_mcp() as playwright, lattices.connect() as sdk:
            memory(bench, desktop, server, playwright, sdk)


def memory(bench, desktop, server, playwright, sdk):
    windows = [desktop.open_window() for _ in range(10)]
    sdk.sessions.launch(tmux.project(), attach=False)

    def work(calls):
        for call in range(calls // 2):
            server.call("windows_list")
            if call % 100:
                server.call("windows_place", wid=windows[call % 10].wid, placement=f"4x4:{call % 4 + 1},{call % 3 + 1}")
            else:
                server.call("capture_screenshot", display=0)

    work(1000)
    status = sdk.daemon.status()
    daemon, action = status.pid, status.helpers["action"].pid
    early = megabytes(daemon)
    work(10_000)
    for each in (server, playwright):
        each.request("tools/list")
    size, peer = megabytes(server.process.pid), megabytes(playwright.process.pid)
    bench.report("MCP server's memory", f"{size:.1f} MB", f"Playwright MCP {peer:.0f} MB", "", "15 MB", size <= 15)
    size = megabytes(daemon)
    growth = f"{size - early:+.1f} MB over 10,000 calls"
    bench.report("Daemon's memory", f"{size:.1f} MB", "", growth, "60 MB", size <= 60)
    size += megabytes(action)
    bench.report("Daemon's and Action's memory", f"{size:.0f} MB", "", "", "150 MB", size <= 150)

    time.sleep(1)
    processes = (daemon, action, server.process.pid)
    before = sum(map(wakeups, processes))
    time.sleep(_IDLE_SECONDS)
    woken = sum(map(wakeups, processes)) - before
    bench.report(f"Wakeups of all three in {_IDLE_SECONDS} idle seconds", woken, "", "", "none", woken == 0)
