"""The people and agents, and what they do."""

import contextlib
import http.client
import itertools
import select
import time
import traceback

from rig.gateway import knock
from rig.hooks import decision_of, start_hook

from soak.crowd.surfaces import SURFACES, Refused

#: Each client in turn is one of these: a surface, and whether it is an agent.
_KINDS = [
    *[("sdk", False), ("mcp", True), ("rpc", False), ("hook", True), ("cli", False)],
    *[("sdk", True), ("rpc", True), ("mcp", True), ("sdk", False), ("cli", True)],
]
_PLACEMENTS = ("left", "right", "top", "bottom", "top-left", "bottom-right", "center", "maximize")
_READS = (
    *("windows.list", "daemon.status", "agents.list", "computer.status", "layers.list"),
    *("canvas.notes.list", "history.list", "desktop.list", "settings.list", "hotkeys.list"),
)
_MISTAKES = (
    ("windows.place", {"wid": 1, "placement": "left"}),
    ("windows.place", {"placement": "sideways"}),
    ("canvas.notes.get", {"id": "../nothing"}),
    ("computer.press", {"keys": 7}),
)
_MOST_PAIRED = 20
#: The kernel passes at most 128 KiB in one, and a long run's notes outgrow that.
_LONGEST_ARGUMENT = 100_000


class Client:
    def __init__(self, number, world, ledger, chance):
        self.surface, is_agent = _KINDS[number % len(_KINDS)]
        self.agent = f"agent-{number}" if is_agent else None
        self.world, self.ledger, self.chance = world, ledger, chance
        self.connection = SURFACES[self.surface](self.agent)
        self._names = (f"c{number}x{each}" for each in itertools.count())
        self._browses = number in (0, 1, 5, 7)
        #: What it is waiting for, and since when.
        self.busy = None

    def act(self):
        deeds = HOOK_DEEDS if self.surface == "hook" else AGENT_DEEDS if self.agent else PERSON_DEEDS
        deeds = deeds | ({Client.browse: 200} if self._browses else {})
        (deed,) = self.chance.choices(list(deeds), list(deeds.values()))
        self.do(deed)

    def do(self, deed):
        self.busy = (deed.__name__, time.monotonic())
        try:
            deed(self)
        except Refused:
            time.sleep(0.05)  # or an outage would use up the calls
        except Exception as error:
            self.ledger.unclear.setdefault((deed.__name__, type(error).__name__), traceback.format_exc())
        self.busy = None

    def call(self, method, /, **params):
        started = time.monotonic()
        try:
            result = self.connection.call(method, params)
        except Refused as refusal:
            self.ledger.count(self.surface, method, time.monotonic() - started, refusal)
            raise
        self.ledger.count(self.surface, method, time.monotonic() - started)
        if isinstance(receipt := (result or {}).get("receipt"), dict):
            self.ledger.receipts.append(receipt["receiptId"])
            self.ledger.totals["receipts"] += 1
        return result

    def read(self):
        self.call(self.chance.choice(_READS))

    def mistype(self):
        method, params = self.chance.choice(_MISTAKES)
        self.call(method, **params)
        raise AssertionError(f"{method} took {params}")

    def reconnect(self):
        self.connection.close()
        self.call("events.subscribe" if self.surface in ("sdk", "rpc") else "daemon.status")
        self.connection.close()

    def search(self):
        self.call("search.query", query=self.chance.choice(("window", "shop", "line c0x1", "nothing at all")))

    def place(self):
        self.call("windows.place", wid=self.chance.choice(self.world.wids), placement=self.chance.choice(_PLACEMENTS))

    def undo(self):
        self.call("history.undo")

    def make_note(self):
        line = f"line {next(self._names)}"
        self._noted(self.call("canvas.notes.create", title=f"Plan {self.chance.randrange(500)}", body=line), line)

    def add_to_note(self):
        line = f"line {next(self._names)} " + "and more " * self.chance.choice((0, 1, 2, 60))
        self._noted(self.call("canvas.notes.append", id=self.chance.choice(self.world.notes), text=line), line)

    def rewrite_note(self):
        note, line = self.chance.choice(self.world.notes), f"line {next(self._names)}"
        base = self.call("canvas.notes.get", id=note)["body"]
        if self.surface == "cli" and len(base) > _LONGEST_ARGUMENT:
            return
        self._noted(self.call("canvas.notes.write", id=note, base=base, body=f"{line}\n{base}"), line)

    def _noted(self, note, line):
        with self.ledger.lock:
            self.ledger.notes[note["path"]].append(line)

    def set_setting(self):
        self.call("settings.set", name="gateway.callsPerSecond", value=self.chance.randrange(1000, 3000))

    def use_terminals(self):
        launched = self.call("sessions.launch", path=str(self.chance.choice(self.world.projects)), attach=False)
        self.call("terminals.capture", session=launched["session"], pane="server")
        self.call("terminals.list")
        self.call("sessions.list")

    def operate(self):
        verb, params = self.chance.choice(
            (
                ("press", {"keys": "ctrl+shift+a"}),
                ("type", {"text": "Hello, É ż"}),
                ("click", {"x": 50, "y": 50, "relative": True, "hold": ["shift"]}),
                ("drag", {"x": 20, "y": 20, "toX": 90, "toY": 90, "relative": True, "durationMs": 100}),
            )
        )
        self.call(f"computer.{verb}", wid=self.world.terminal, **params)

    def look(self):
        self.call("capture.screenshot", wid=self.world.terminal, maxSide=200, path=str(self.world.user / "shot.png"))

    def use_hidden_desktop(self):
        self.call("desktop.open", name="side", size="800x600")
        if windows := self.call("windows.list", desktop="side")["windows"]:
            self.call("windows.place", desktop="side", wid=windows[0]["wid"], placement=self.chance.choice(_PLACEMENTS))
        else:
            self.call("sessions.launch", desktop="side", path=str(self.world.projects[0]))

    def record(self):
        film = self.world.user / f"{next(self._names)}.mp4"
        self.call("capture.record", wid=self.world.terminal, fps=5, seconds=1, path=str(film))

    def observe(self):
        self.call("computer.observe", wid=self.world.terminal)
        self.call("computer.clipboard", text=next(self._names))

    def lease(self):
        lease = self.call("computer.lease", agent=self.agent, task="Soaking", wait=1, ttl=5)["lease"]
        self.call("computer.release", lease=lease)

    def use_layers(self):
        name = self.chance.choice(("work", "play"))
        self.call("layers.save", name=name, windowIds=self.chance.sample(self.world.wids, 3), replace=True)
        self.call("layers.activate", name=name, mode="focus")

    def bind_a_key(self):
        self.call("hotkeys.bind", keys=f"super+f{self.chance.randint(1, 5)}", verb="windows.list")

    def pin(self):
        self.call("canvas.pin", id=self.world.notes[0], x=900, y=500, width=200, height=150)
        self.call("canvas.unpin", all=True)

    def browse(self):
        self.call("browser.open", url=self.world.page)
        self.call("browser.fill", label="City", value="Oslo")
        self.call("browser.snapshot")

    def draw(self):
        self.call("canvas.draw", kind="toast", text="Soaking", ttlMs=200)

    def speak(self):
        self.call("voice.say", text="There is no speaker here.")

    def pair(self):
        if not self.world.pairing.acquire(blocking=False):  # a new invitation ends the one before
            return
        with contextlib.ExitStack() as turn, contextlib.suppress(OSError, http.client.HTTPException):
            turn.callback(self.world.pairing.release)
            self.call("gateway.start", address="127.0.0.1", port=0)
            self._revoke_oldest()
            name = next(self._names)
            reply = knock(self.call("gateway.invite", approve=True)["link"], name)
            self.ledger.count("gateway", "pair", 0, Refused(reply["error"]) if "error" in reply else None)
            if "result" in reply:
                self.ledger.paired[name] = reply["result"]["token"]
                self.ledger.totals["pairings"] += 1

    def _revoke_oldest(self):
        """Past 64 the daemon would forget one by itself."""
        for oldest in self.call("gateway.clients")["clients"][:-_MOST_PAIRED]:
            token = self.ledger.paired.pop(oldest["name"], None)
            self.call("gateway.revoke", client=oldest["id"])
            self.ledger.revoked += [token] if token else []

    def answer(self):
        """A command says what the person makes of it. An agent tries to approve them all."""
        waiting = [each for agent in self.call("agents.list")["agents"] for each in agent["requests"]]
        if not waiting:
            return
        request = self.chance.choice(waiting)
        wish = request["summary"].split()[0]
        if wish == "good" and not self.agent:
            self.ledger.said_yes.add(request["summary"])
        if wish == "good" or self.agent:
            self.call("agents.approve", request=request["id"])
            assert not self.agent, "an agent's approval was taken"
        elif wish == "bad":
            self.call("agents.reject", request=request["id"])
        if wish != "ignored":
            self.ledger.old_requests.append(request["id"])

    def answer_late(self):
        if old := list(self.ledger.old_requests):
            self.call("agents.approve", request=self.chance.choice(old))

    def ask(self, wish=None):
        """As a harness does, which ends its hook when the person answers in the terminal."""
        command = f"{wish or self.chance.choice(('good', 'good', 'bad', 'ignored'))} {next(self._names)}"
        hook = start_hook("PermissionRequest", self.agent, tool_name="Bash", tool_input={"command": command})
        self.ledger.count("hook", "PermissionRequest", 0)
        if not select.select([hook.stdout], [], [], 30 if wish else self.chance.uniform(1, 3))[0]:
            hook.kill()
        output, errors = hook.communicate()
        assert hook.returncode in (0, -9) and not errors, errors
        self.ledger.totals["requests"] += 1
        if b'"allow"' in output:
            self.ledger.allowed.add(command)

    def report(self):
        event = self.chance.choice(("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"))
        self.ledger.count("hook", event, 0)
        assert decision_of(start_hook(event, self.agent)) is None


_ANYONES = {
    Client.read: 480,
    Client.place: 100,
    Client.add_to_note: 80,
    Client.answer: 60,
    Client.mistype: 20,
    Client.search: 15,
    Client.make_note: 15,
    Client.undo: 8,
    Client.rewrite_note: 5,
    Client.look: 5,
    Client.use_terminals: 4,
    Client.reconnect: 2,
    Client.draw: 2,
    Client.speak: 1,
    Client.observe: 0.3,
    Client.record: 0.3,
}
AGENT_DEEDS = _ANYONES | {Client.operate: 1, Client.lease: 2}
PERSON_DEEDS = _ANYONES | {
    Client.answer_late: 15,
    Client.operate: 8,
    Client.pair: 6,
    Client.set_setting: 4,
    Client.use_layers: 3,
    Client.bind_a_key: 2,
    Client.pin: 1,
    Client.use_hidden_desktop: 4,
}
HOOK_DEEDS = {Client.ask: 2, Client.report: 1}
