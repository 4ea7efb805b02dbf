"""The same few steps in each server's words. Elements are named by refs from that server's own snapshot."""

import contextlib
import os
import re

from bench import peers
from lattices.core.browser import finding

_CHOSEN = os.environ.get("ACTION_BROWSER_CHROME_APP", "")  # read before a sandbox clears it


def chromium():
    return finding.executable(_CHOSEN, os.environ, headed=False)


def text_of(result):
    return "".join(each.get("text", "") for each in result["content"])


class Driver:
    def __init__(self):
        self.server = self.start()
        self.refs = {}

    def call(self, tool, **arguments):
        return text_of(self.server.call(tool, **arguments))

    def learn(self):
        """Take a snapshot, and note the ref of each control by its name."""
        text = self.snapshot()
        for line in text.splitlines():
            named = re.search(r'(?:textbox|button|checkbox|combobox) "([^"]+)"', line)
            if named and (ref := re.search(self.ref_pattern, line)):
                self.refs[named[1].strip()] = ref[1]
        return text

    def check(self, name):
        return self.click(name)

    def choose(self, name, value):
        return self.fill(name, value)

    def close(self):
        self.server.close()


class Lattices(Driver):
    name, ref_pattern = "Lattices", r"\[(e\d+)\]"

    def start(self):
        return peers.lattices(env={"ACTION_BROWSER_CHROME_APP": chromium()})

    def open(self, url):
        return self.call("browser_open", url=url)

    def snapshot(self):
        return self.call("browser_snapshot", maxBytes=0)

    def click(self, name):
        return self.call("browser_click", ref=self.refs[name])

    def fill(self, name, value):
        return self.call("browser_fill", ref=self.refs[name], value=value)

    def close(self):
        self.call("browser_close", scope="browser")
        super().close()


class Playwright(Driver):
    name, ref_pattern, flags = "Playwright MCP", r"ref=(\w+)", ()

    def start(self):
        return peers.playwright_mcp("--no-sandbox", "--executable-path", chromium(), *self.flags)

    def open(self, url):
        return self.call("browser_navigate", url=url)

    def snapshot(self):
        return self.call("browser_snapshot")

    def click(self, name):
        return self.call("browser_click", target=self.refs[name])

    def fill(self, name, value):
        return self.call("browser_type", target=self.refs[name], text=value)

    def choose(self, name, value):
        return self.call("browser_select_option", target=self.refs[name], values=[value])

    def close(self):
        self.call("browser_close")
        super().close()


class HastyPlaywright(Playwright):
    name, flags = "Playwright MCP unsettled", ("--timeout-settle", "0", "--snapshot-mode", "none")


class DevTools(Driver):
    name, ref_pattern = "Chrome DevTools MCP", r"uid=(\w+)"

    def start(self):
        program = peers.from_npm("chrome-devtools-mcp@1.17.0") / ".bin" / "chrome-devtools-mcp"
        flags = ["--headless", "--isolated", "--no-usage-statistics", "--no-performance-crux"]
        flags += ["--chromeArg=--no-sandbox"] * (os.geteuid() == 0)
        return peers.McpServer(program, *flags, "--executablePath", chromium())

    def open(self, url):
        return self.call("navigate_page", pageId=1, url=url)

    def snapshot(self):
        return self.call("take_snapshot", pageId=1)

    def click(self, name):
        return self.call("click", pageId=1, uid=self.refs[name])

    def fill(self, name, value):
        return self.call("fill", pageId=1, uid=self.refs[name], value=value)


class AgentBrowser(Driver):
    name, ref_pattern = "agent-browser", r"ref=(\w+)"

    def start(self):
        machine = "arm64" if os.uname().machine == "aarch64" else "x64"
        program = peers.from_npm("agent-browser@0.41.2") / "agent-browser" / "bin" / f"agent-browser-linux-{machine}"
        return peers.McpServer(program, "mcp", env={"AGENT_BROWSER_EXECUTABLE_PATH": chromium()})

    def open(self, url):
        return self.call("agent_browser_open", url=url)

    def snapshot(self):
        return self.call("agent_browser_snapshot", interactive=False)

    def click(self, name):
        return self.call("agent_browser_click", selector=f"@{self.refs[name]}")

    def fill(self, name, value):
        return self.call("agent_browser_fill", selector=f"@{self.refs[name]}", text=value)

    def choose(self, name, value):
        return self.call("agent_browser_select", selector=f"@{self.refs[name]}", values=[value])

    def close(self):
        self.call("agent_browser_close")
        super().close()


#: Playwright's flags change only its acts.
LOOKERS = (Lattices, HastyPlaywright, DevTools, AgentBrowser)
ACTORS = (*LOOKERS, Playwright)


@contextlib.contextmanager
def running(bench, kinds):
    with contextlib.chdir(bench.home.parent), contextlib.ExitStack() as stack:  # Playwright writes where it runs
        yield [stack.enter_context(contextlib.closing(kind())) for kind in kinds]
