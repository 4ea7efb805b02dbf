import json
import socket
import subprocess

from every_verb.world import World
from rig.gateway import Caller, knock
from rig.hooks import next_request
from rig.sandbox import LATTICES
from rig.ssh import Ssh


class Area(World):
    """`box` is another home with a daemon of its own, behind a real sshd."""

    def build(self):
        self.box = Ssh().serve_without_port("box", self.user / "box")
        self.box_pid = self._on_box("daemon", "status")["pid"]
        self.callback(self._on_box, "daemon", "stop", "--all")
        self._on_box("gateway", "start", "--address", "127.0.0.1", "--port", "0")
        self.gateway = self.person.gateway
        for _ in self.many(2):
            self._pair()

    def hosts_add(self, call):
        assert call(name="box").reachable
        assert "box" in (self.home / "hosts.json").read_text()
        self.person.hosts.remove("box")

    def hosts_remove(self, call):
        self.person.hosts.add("box")
        call(name="box")
        assert "box" not in (self.home / "hosts.json").read_text()

    def hosts_list(self, call):
        self.person.hosts.add("box")
        assert [(each.name, each.reachable) for each in call().hosts] == [("box", True)]

    def hosts_status(self, call):
        self.person.hosts.add("box")
        assert call(name="box").hostname == socket.gethostname()

    def hosts_call(self, call):
        self.person.hosts.add("box")
        assert [each.result["pid"] for each in call(method="daemon.status", hosts=["box"]).results] == [self.box_pid]

    def hosts_pair(self, call):
        link = self._on_box("gateway", "invite", "--approve")["link"]
        call(name="paired", link=link, known_as=(name := self.fresh("laptop")))
        assert name in [each["name"] for each in self._on_box("gateway", "clients")["clients"]]
        self.person.hosts.remove("paired")

    def gateway_start(self, call):
        self.gateway.stop()
        at = call(address="127.0.0.1", port=0).listening
        socket.create_connection((at.address, at.port)).close()

    def gateway_stop(self, call):
        at = self._start()
        assert not call().running
        with socket.socket() as client:
            assert client.connect_ex((at.address, at.port))

    def gateway_status(self, call):
        assert self._start().port == call().listening.port

    def gateway_presets(self, call):
        assert "read" in [each.name for each in call().presets]

    def gateway_invite(self, call):
        self._start()
        assert knock(call(approve=True).link, self.fresh("laptop"))["result"]["token"]

    def gateway_approve(self, call):
        knocking, request = self._knock()
        call(request=request.id)
        assert knocking.result()["result"]["token"]

    def gateway_reject(self, call):
        knocking, request = self._knock()
        call(request=request.id)
        assert knocking.result()["error"]["code"] == "pairing_rejected"

    def gateway_clients(self, call):
        name, _ = self._pair()
        assert name in [each.name for each in call().clients]

    def gateway_audit(self, call):
        name, _ = self._pair()
        assert name in [each.name for each in call().entries]

    def gateway_grant(self, call):
        name, client = self._connected()
        assert client.refusal("settings.list") == "not_granted"
        call(client=name, add=["settings.list"])
        assert client.result("settings.list")
        client.close()

    def gateway_revoke(self, call):
        name, client = self._connected()
        call(client=name)
        assert client.reply() is None or client.receive() is None
        client.close()

    def _on_box(self, *words):
        done = subprocess.run([LATTICES, *words, "--json"], env=self.box.env, capture_output=True, check=True)
        return json.loads(done.stdout)

    def _start(self):
        return self.gateway.status().listening or self.gateway.start(address="127.0.0.1", port=0).listening

    def _knock(self):
        self._start()
        return self.meanwhile(knock, self.gateway.invite().link, self.fresh("laptop")), next_request(self.person)

    def _pair(self):
        self._start()
        name = self.fresh("laptop")
        return name, knock(self.gateway.invite(approve=True).link, name)["result"]["token"]

    def _connected(self):
        (name, token), at = self._pair(), self._start()
        return name, Caller(f"{at.address}:{at.port}", token)
