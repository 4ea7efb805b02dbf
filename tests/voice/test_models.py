"""A real Piper voice: its download, its files, and its time in memory."""

import contextlib
import os

import psutil
import pytest
from rig.audio import MODELS, fetched
from rig.clients import Socket, cli, fails_with
from rig.speech_servers import Hub
from rig.waiting import eventually

from lattices.core.domains.voice.speaking.piper import files_of

VOICE = "en_US-ljspeech-medium"


@pytest.fixture
def files():
    return fetched(files_of(VOICE))


@pytest.fixture
def hub(files, home):
    with contextlib.closing(Hub(MODELS)) as server:
        os.environ["HF_ENDPOINT"] = server.url
        yield server


def test_a_download_shows_progress_resumes_and_is_never_trusted_when_damaged(sound, hub, files, lattices, home):
    weights = home / "models" / files[1].relative_to(MODELS)
    draft = weights.with_name(f"{weights.name}.part")
    with fails_with("model_not_found"):
        lattices.voice.select("en_US-nobody-low")
    lattices.settings.set("voice.models", "/dev/null/models")
    with fails_with("download_failed", "cannot be kept in /dev/null/models"):
        lattices.voice.select(VOICE)
    lattices.settings.reset("voice.models")
    hub.cut = 20_000_000
    with fails_with("download_failed"):
        lattices.voice.select(VOICE)
    assert lattices.voice.status().helper.status.provider == "system"

    hub.cut, kept, person = None, draft.stat().st_size, Socket()
    message, bars = person.call("voice.select", voice=VOICE), []
    while "id" not in message:
        bars.append(message["params"]["message"])
        message = person.receive()
    assert hub.asked == [(".json", 0), (".onnx", 0), (".onnx", kept)]
    assert kept and len(bars) > 5 and bars[-1] == f"Downloading {VOICE} (64 MB) {'█' * 20} 100%"
    assert weights.read_bytes() == files[1].read_bytes()

    lattices.helpers.stop("voice")
    with weights.open("r+b") as file:  # among the weights, where no parser would notice
        file.seek(30_000_000)
        file.write(bytes(1000))
    with fails_with("model_corrupt", "download it anew"):
        lattices.voice.say("Hello.", wait=True)
    draft.write_bytes(b"the start of some other file")
    recording = sound.record()
    lattices.voice.say("Hello.", wait=True)
    assert hub.asked[-2:] == [(".onnx", 28), (".onnx", 0)]
    eventually(lambda: recording.heard > 0.15)


def test_a_voice_in_the_persons_folder_speaks_offline_and_is_unloaded_when_idle(sound, hub, files, lattices, home):
    (folder := home.parent / "my voices").mkdir()
    for path in files:
        (folder / path.name.replace(VOICE, "mine")).symlink_to(path)
    (folder / "torn.onnx.json").symlink_to(files[0])
    (folder / "torn.onnx").write_bytes(files[1].read_bytes()[:100_000])
    lattices.settings.set("voice.models", "~/my voices")
    assert "mine" in cli("voice", "list", "--provider", "piper").stdout
    with fails_with("model_corrupt", "Replace its files"):
        lattices.voice.select("torn")
    assert (folder / "torn.onnx").exists()

    recording = sound.record()
    lattices.voice.say("The build finished, and `test_login` passes.", voice="mine", rate=1.5, wait=True)
    eventually(lambda: recording.heard > 0.8)
    assert lattices.voice.status().helper.status.loaded_models == ["mine"]
    helper = psutil.Process(lattices.daemon.status().helpers["voice"].pid)
    loaded = helper.memory_info().rss

    lattices.settings.set("voice.unloadAfter", 0.1)
    lattices.voice.select("mine")
    eventually(lambda: not lattices.voice.status().helper.status.loaded_models)
    eventually(lambda: helper.memory_info().rss < loaded - 50_000_000)
    assert not hub.asked
    assert not [each for each in psutil.Process(lattices.daemon.status().pid).memory_maps() if "onnx" in each.path]
