"""What ships in examples/, on a machine with no way out."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from rig.sandbox import LATTICES

ROOT = Path(__file__).parents[2]


@pytest.mark.timeout(180)
def test_the_ray_example_does_every_task_with_a_desktop_for_each_worker(network):
    box = network.machine("box")
    example = (sys.executable, ROOT / "examples/fleet.py", "--workers", 2, "--tasks", 4)
    printed = box.run(*example, env={"PYTHONPATH": ROOT / ".cache/ray"}).stdout
    done = sorted(map(json.loads, printed.splitlines()), key=lambda each: each["text"])
    assert [each["kind"] for each in done] == ["computer", "computer", "browser", "browser"]
    assert all(f"order {number}" in each["saw"] for number, each in enumerate(done))
    assert done[3]["saw"] == "Sent order 3"
    assert done[0]["desktop"] != done[1]["desktop"]
    assert box.call("desktop.list")["desktops"] == []


def test_the_unit_gives_a_headless_host_a_desktop(box, there):
    unit = ROOT / "examples/lattices-host.service"
    verified = box.run("systemd-analyze", "--user", "verify", "--man=no", unit)
    assert verified.stdout + verified.stderr == ""
    keys = dict(line.split("=", 1) for line in unit.read_text().splitlines() if "=" in line)
    (box.user / ".local/bin").mkdir(parents=True)
    (box.user / ".local/bin/lattices").symlink_to(LATTICES)
    env = dict([keys["Environment"].replace("%h", str(box.user)).split("=")])

    box.run(*shlex.split(keys["ExecStart"]), env=env)
    assert there.capture.screenshot().width == 1920
    box.run(*shlex.split(keys["ExecStop"]), env=env)
    assert not any("Xvfb" in each for each in box.processes().values())
