from PIL import Image
from rig.clients import cli, cli_json


def test_every_surface_reaches_the_host_over_one_login(there, box, ssh, lattices, home):
    assert there.daemon.status().home == str(box.home)
    assert cli_json("--host", "box", "daemon", "status")["home"] == str(box.home)
    assert cli_json("daemon", "status", env={"ACTION_REMOTE_HOST": "box"})["home"] == str(box.home)
    assert cli_json("--host=local", "daemon", "status", env={"ACTION_REMOTE_HOST": "box"})["home"] == str(home)
    there.desktop.open(size="640x480")
    assert cli("--host", "box", "capture", "screenshot", "a.png", cwd=home.parent).stdout == f"{home.parent}/a.png\n"
    assert Image.open(home.parent / "a.png").size == (640, 480)
    assert ssh.logins(box) == 1
