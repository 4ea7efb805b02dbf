import base64
import io
import json
import re
import shlex
import subprocess

from PIL import Image
from rig.clients import cli
from rig.desktop import Rect
from rig.models import Use


def test_with_the_printed_config_alone_an_agent_moves_a_window_and_sees_it(harness, openbox, lattices):
    window = openbox.open_window(colour=0x336699)
    lattices.windows.list()
    printed = cli("mcp", "--print-config", harness.name)
    calls = {"windows_place": {"wid": window.wid, "placement": "left"}, "windows_preview": {"wid": window.wid}}
    if harness.name == "codex":
        harness.config.write_text(f"{harness.config.read_text()}\n{printed.stdout}")
        harness.model.steps = [Use(*each, "mcp__lattices") for each in calls.items()]
        commands = ["codex exec --skip-git-repo-check go"]
    else:
        harness.model.steps = [Use(f"mcp__lattices__{name}", given) for name, given in calls.items()]
        commands = [re.search("or run: (.*)", printed.stderr)[1], "claude -p go --allowedTools mcp__lattices"]

    for each in commands:
        subprocess.run(shlex.split(each), env=harness.env, cwd=harness.project, stdin=subprocess.DEVNULL, check=True)

    assert openbox.frame_of(window) == Rect(0, 0, 960, 1080)
    (png,) = re.findall(r"iVBORw0KGgo[\w+/=]+", json.dumps(harness.model.asked[-1]))
    picture = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    assert picture.getpixel((picture.width // 2, picture.height // 2)) == (0x33, 0x66, 0x99)
    assert harness.model.heard("/captures/")
