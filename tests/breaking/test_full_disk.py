import subprocess

from rig.clients import fails_with
from rig.sandbox import LATTICES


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
