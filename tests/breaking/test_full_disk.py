import subprocess

import psutil
from rig.clients import fails_with
from rig.sandbox import LATTICES
from rig.waiting import eventually

from lattices import LatticesError


def test_a_full_disk_is_a_clear_error_that_loses_nothing(home, lattices):
    """The daemon runs in a mount namespace of its own, where its notes are on a disk of 256 KiB."""
    (home / "notes").mkdir(parents=True)
    start = 'mount -t tmpfs -o size=256k small "$LATTICES_HOME/notes" && exec "$0" daemon status'
    subprocess.run(["unshare", "--mount", "--map-root-user", "sh", "-c", start, LATTICES], check=True)
    notes, long = lattices.canvas.notes, "word " * 100_000
    kept = notes.create("Plan", "Tag the build").id
    for write in (
        lambda: notes.create("More", long),
        lambda: notes.write(kept, long),
        lambda: notes.append(kept, long),
    ):
        with fails_with("storage_failed", "disk space"):
            write()
    notes.append(kept, "Announce it")
    assert notes.get(kept).body == "Tag the build\nAnnounce it"
    assert [each.id for each in notes.list().notes] == [kept]


def test_agents_see_nothing_while_blink_cannot_say_where_its_windows_are(openbox, lattices, agent):
    lattices.canvas.draw("toast", text="Hello")
    blink = psutil.Process(lattices.daemon.status().helpers["blink"].pid)
    limits = blink.rlimit(psutil.RLIMIT_FSIZE)

    def refusal():
        try:
            agent.capture.screenshot(display=0)
        except LatticesError as error:
            return error.code

    note = lattices.canvas.notes.create("Plan").id
    blink.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
    lattices.canvas.pin(note)
    eventually(lambda: refusal() == "storage_failed")
    blink.rlimit(psutil.RLIMIT_FSIZE, limits)
    eventually(lambda: not refusal())


def test_settings_are_read_though_their_spare_copy_cannot_be_written(home, lattices):
    lattices.daemon.status()
    (home / "last-good").touch()
    (home / "settings.json").write_text('{"terminal": "kitty"}')
    assert lattices.settings.get("terminal").value == "kitty"
