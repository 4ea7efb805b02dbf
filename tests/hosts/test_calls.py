"""The same verbs on another machine, through a real sshd."""

import base64
import json
import os
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from rig.clients import cli, cli_json, fails_with, mcp_client
from rig.waiting import eventually

import lattices as sdk

pytestmark = [pytest.mark.anyio, pytest.mark.timeout(120)]

DOWNLOAD = """(() => {
  const bytes = Uint8Array.from({length: 6_500_000}, (_, n) => n % 251);
  document.body.innerHTML = `<a download="naïve report.bin" href="${URL.createObjectURL(new Blob([bytes]))}">Get</a>`;
})()"""


async def test_every_surface_reaches_the_host_over_one_login(there, box, ssh, lattices, home):
    on_box, far = {"ACTION_REMOTE_HOST": "box"}, str(box.home)
    assert there.daemon.status().home == far
    assert lattices.daemon.status().home == str(home)
    assert cli_json("--host", "box", "daemon", "status")["home"] == far
    assert cli_json("daemon", "status", env=on_box)["home"] == far
    assert cli_json("--host=local", "daemon", "status", env=on_box)["home"] == str(home)
    async with sdk.aio.connect(host="box") as client:
        assert (await client.daemon.status()).home == far
    for flags, env in ((["--host", "box"], {}), ([], on_box)):
        async with mcp_client(*flags, env=env) as agent:
            status = (await agent.call_tool("daemon_status", {})).structured_content
            assert (status["home"], bool(status["agent"])) == (far, True)
    assert '"box"' in cli("mcp", "--host", "box", "--print-config", "codex").stdout

    # An agent stays one: the host's own daemon knows it, and refuses it what only the host could know to refuse.
    assert cli_json("--host", "box", "daemon", "status", env={"CLAUDECODE": "1"})["agent"] == "claude"
    with sdk.connect(host="box", agent="tester") as agent, fails_with("person_only"):
        agent.settings.set("computer.attention", "allow")
    assert there.daemon.status().agent is None
    assert ssh.logins(box) == 1
    assert box.run("ss", "-Hltn").stdout.split()[3::5] == [f"{box.address}:2222"]

    # A stopped daemon stays stopped until the next call, which the same client can make.
    before = there.daemon.status().pid
    assert cli("--host", "box", "daemon", "stop").stdout == "Stopped.\n"
    eventually(lambda: before not in box.processes())
    assert cli_json("--host", "box", "daemon", "status")["pid"] == there.daemon.status().pid != before
    assert "ssh -t box" in cli("--host", "box", "doctor", status=2).stderr
    assert "before the command" in cli("windows", "list", "--host", "box", status=2).stderr


async def test_results_read_the_same_and_files_come_back(there, box, home, monkeypatch):
    user = home.parent
    monkeypatch.chdir(user)
    there.desktop.open(size="640x480")
    there.apps.open("xterm")
    for words in (
        "windows list",
        "windows list --json",
        "desktop list",
        "history list",
        "settings list",
        "layers list",
    ):
        # The terminal may still be setting its title.
        eventually(lambda words=words: cli("--host", "box", *words.split()).stdout == box.cli(*words.split()).stdout)
    assert "verified" in cli("--host", "box", "do", "put xterm on the left", "--json").stdout
    assert cli("--host", "box", "do", "put xterm on the right").stdout
    assert box.call("windows.list")["windows"][0]["frame"]["x"] >= 320
    refused = cli("--host", "box", "windows", "focus", "nothing", status=1).stderr
    assert refused == box.cli("windows", "focus", "nothing", status=1).stderr

    assert cli("--host", "box", "capture", "screenshot", "--display", "0", "a/b.png").stdout == f"{user}/a/b.png\n"
    assert Image.open("a/b.png").size == (640, 480)
    assert not (box.user / "a").exists()
    with fails_with("invalid_params", ".png"):
        there.capture.screenshot("notes.txt")
    async with mcp_client("--host", "box") as agent:
        shot = await agent.call_tool("capture_screenshot", {"display": 0})
        path = Path(shot.structured_content["path"])
        assert path.is_relative_to(home)
        assert base64.b64decode(shot.content[0].data) == path.read_bytes()

    assert cli_json("--host", "box", "capture", "record", "demo.mp4", "--display", "0")["path"] == f"{user}/demo.mp4"
    assert cli_json("--host", "box", "capture", "stop")["path"] == f"{user}/demo.mp4"
    subprocess.run(["ffmpeg", "-v", "error", "-i", "demo.mp4", "-f", "null", "-"], check=True)  # noqa: ASYNC221

    there.browser.open("about:blank")
    there.browser.evaluate(DOWNLOAD)
    clicked = there.browser.click(label="Get")
    path = Path(clicked.downloads[0].path)
    assert (path.name, path.is_relative_to(home), str(path) in clicked.changed) == ("naïve report.bin", True, True)
    assert path.read_bytes() == (bytes(range(251)) * 26_000)[:6_500_000]
    assert os.stat(path).st_mode & 0o777 == 0o600
    assert Path(there.browser.pdf("page.pdf").path).read_bytes().startswith(b"%PDF")
    secret = json.dumps({"path": str(box.user / "sshd/key"), "offset": 0})
    assert "file_not_found" in box.cli("call", "hosts.read", secret, status=1).stderr


def test_a_call_fans_out_with_a_result_for_each(network, ssh, box, lattices, agent, home):
    lab = ssh.serve(network.machine("lab"))
    assert "hosts add" in cli("hosts", "list").stdout
    (home / "hosts.json").write_text('{\n  // the rack\n  "version": 1\n}\n')
    assert {"hidden-desktops", "browser", "sessions"} <= set(lattices.hosts.add("box").capabilities)
    with fails_with("person_only", "hosts.add"):
        agent.hosts.call("daemon.status", hosts=["lab"])
    assert ssh.logins(lab) == 0
    cli("hosts", "add", "lab")
    assert [(each.name, each.reachable, each.desktop) for each in agent.hosts.list().hosts] == [
        ("box", True, None),
        ("lab", True, None),
    ]

    results = agent.hosts.call("daemon.status").results
    assert [(each.result["home"], each.result["agent"]) for each in results] == [
        (str(each.home), "tester") for each in (box, lab)
    ]
    lab.call("desktop.open", size="320x240")
    done = cli("--host", "box,lab,local", "capture", "screenshot", "desk.png", cwd=home.parent, status=1)
    assert done.stderr.count("no_desktop") == 2
    assert [each.name for each in home.parent.glob("*.png")] == ["desk-lab.png"]

    stuck = lattices.hosts.call("agents.ask", {"sessionId": "run-1", "summary": "Go?"}, hosts=["box"], timeout=0.2)
    assert stuck.results[0].error.code == "timeout"
    eventually(lambda: not box.call("agents.list")["queue"])

    cli("hosts", "remove", "lab")
    assert [each.name for each in lattices.hosts.list().hosts] == ["box"]
    eventually(lambda: not any("relay" in each for each in lab.processes().values()))
    assert "// the rack" in (home / "hosts.json").read_text()
