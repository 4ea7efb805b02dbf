"""The queue, heard at a real sound server."""

import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig.clients import Socket, cli, cli_json, crash, fails_with, mcp_client
from rig.speech_servers import SpeechApi, words_in
from rig.waiting import eventually

import lattices as sdk

LONG = "The quick brown fox jumps over the lazy dog. " * 60


@pytest.fixture
def api(sound, home):
    """The selected voice is the mock endpoint's, which says words as tones."""
    (home.parent / ".profile").write_text("export SPEECH_KEY=sk-made-up\n")
    with contextlib.closing(SpeechApi()) as server, sdk.connect() as person:
        person.settings.set("voice.url", f"{server.url}/v1")
        person.settings.set("voice.keyVariable", "SPEECH_KEY")
        person.voice.select("nova")
        yield server


def speech(client):
    return client.voice.status().helper.status


def hears(recording, *words):
    eventually(lambda: len(words_in(recording.samples)) >= len(words))
    assert words_in(recording.samples) == list(words)


@pytest.mark.anyio
async def test_an_agent_speaks_in_the_system_voice_which_outlasts_it_and_the_daemon(sound, lattices):
    recording = sound.record()
    assert speech(lattices).speaker == "speaker"
    async with mcp_client() as agent:
        said = (await agent.call_tool("voice_say", {"text": LONG})).structured_content
    assert (said["state"], said["job"]["provider"]) == ("speaking", "system")
    crash(lattices)
    so_far = recording.heard
    eventually(lambda: recording.heard > so_far + 0.5)

    cli("daemon", "status")
    listener = Socket()
    listener.call("events.subscribe", events=["voice.changed"])
    assert cli("say", "and", "**this**", "too").stdout == "Queued.\n"
    assert "\nQueued: and this too.\n" in cli("voice", "status").stdout
    assert cli_json("voice", "stop") == {"stopped": 2}
    eventually(lambda: listener.receive()["params"].get("ended", {}).get("id") == said["id"])
    eventually(lambda: not sound.playing())
    recording.until_silent()
    assert cli("voice", "stop").stdout == "Nothing was being said.\n"


def test_sentences_stream_in_one_order_and_can_be_paused_sought_and_skipped(sound, api, lattices, agent):
    recording = sound.record()
    first = agent.voice.say("One. Late two. Long. Three.", rate=1.5, instructions="Calmly")
    lattices.voice.say("Long.")
    assert agent.voice.say("Five.").queue == 2
    hears(recording, "one")  # while the second sentence has yet to be made
    api.go_on.set()
    hears(recording, "one", "two", "long")
    assert api.asked[0] == {
        "path": "/v1/audio/speech",
        "key": "Bearer sk-made-up",
        "model": "gpt-4o-mini-tts",
        "voice": "nova",
        "input": "One.",
        "speed": 1.5,
        "instructions": "Calmly",
        "response_format": "wav",
    }

    eventually(lambda: speech(lattices).current.position > 1.5)
    paused = lattices.voice.pause()
    recording.until_silent()
    assert (paused.state, paused.current.id, speech(agent).current) == ("paused", first.id, paused.current)
    assert "paused" in agent.voice.say("One.").note
    lattices.voice.resume()
    eventually(lambda: not recording.silent_for(0.1))
    assert words_in(recording.samples) == ["one", "two", "long"]

    lattices.voice.seek(0)
    hears(recording, *["one", "two", "long"] * 2)
    lattices.voice.pause()
    lattices.voice.seek(50)
    assert lattices.voice.seek(by=11).current.position == 61
    lattices.voice.resume()
    hears(recording, *["one", "two", "long"] * 2, "three", "long")
    agent.voice.skip()
    hears(recording, *["one", "two", "long"] * 2, "three", "long", "five", "one")
    eventually(lambda: speech(lattices).state == "idle")
    assert [each.state for each in speech(lattices).recent] == ["done", "done", "skipped", "done"]
    assert [each["input"] for each in api.asked].count("Late two.") == 1
    with fails_with("not_speaking"):
        lattices.voice.seek(0)


def test_texts_that_are_sent_together_keep_their_order(sound, api, lattices):
    lattices.voice.lease()
    client, texts = Socket(), [f"Text {number}{', *and* so on' * (number % 2 * 1000)}" for number in range(8)]
    for number, text in enumerate(texts):
        client.send({"jsonrpc": "2.0", "id": number, "method": "voice.say", "params": {"text": text}})
    assert all("result" in client.receive() for _ in texts)
    assert [each.text[:6] for each in speech(lattices).queue] == [text[:6] for text in texts]


def test_a_lease_keeps_others_waiting_until_it_is_released_or_its_connection_closes(sound, api, lattices, agent):
    recording = sound.record()
    with ThreadPoolExecutor() as pool, sdk.connect(agent="narrator") as narrator:
        narrator.voice.lease(task="The release notes")
        assert agent.voice.say("Three.").note == "narrator holds the speaker."
        for refused in (agent.voice.stop, agent.voice.pause, lambda: agent.voice.lease(wait=0)):
            with fails_with("lease_held", "narrator holds the speaker, for: The release notes"):
                refused()
        assert not agent.voice.release().released
        with fails_with("person_only"):
            agent.voice.release(force=True)
        assert narrator.voice.say("One.", wait=True).state == "done"
        narrator.voice.say("Two.")
        assert narrator.voice.release().released
        hears(recording, "one", "two", "three")

        narrator.voice.lease()
        lattices.voice.say("Five.")
        next_in_line = pool.submit(agent.voice.lease)
        narrator.close()
        next_in_line.result()
    assert speech(lattices).lease.agent == "tester"
    assert lattices.voice.release(force=True).released
    hears(recording, "one", "two", "three", "five")

    token = cli_json("voice", "lease")["lease"]
    agent.voice.say("One.")
    cli("say", "Four.", "--lease", token, "--wait")
    assert [each.agent for each in speech(lattices).queue] == ["tester"]
    cli("voice", "release", token)
    cli("voice", "lease", "--ttl", "0.1")
    assert agent.voice.say("Two.", wait=True).state == "done"
    hears(recording, "one", "two", "three", "five", "four", "one", "two")


def test_each_failure_is_told_and_leaves_the_queue_usable(sound, api, lattices, agent):
    for text, why in [("", "nothing to say"), (" \n--- 🎉", "nothing to say"), ("a " * 500_000, "20,000")]:
        with fails_with("invalid_params", why):
            agent.voice.say(text)
    for text, why in [("One. Refuse.", "429"), ("Garble.", "not WAV")]:
        with fails_with("speech_failed", why):
            agent.voice.say(text, wait=True)
    assert "not WAV" in agent.voice.say("Long.").note
    for _ in range(100):
        agent.voice.say("Long.")
    with fails_with("queue_full"):
        agent.voice.say("Long.")
    lattices.voice.say("Long.")
    assert lattices.voice.stop().stopped == 102

    def lose_the_speaker_by(accident):
        eventually(lambda: not sound.playing())
        recording = sound.record()
        recording.until_silent(0.1)
        with ThreadPoolExecutor() as pool, sdk.connect() as client:
            saying = pool.submit(client.voice.say, "Long.", wait=True)
            eventually(lambda: not recording.silent_for(0.1))
            accident()
            saying.result()

    with fails_with("audio_device_lost", "unplugged"):
        lose_the_speaker_by(sound.unplug)  # the server would have it go on at the other sink
    eventually(lambda: not sound.playing())
    sound.unplug("feed")
    with fails_with("no_audio_device", "no output device"):
        agent.voice.say("One.")
    sound.plug()
    with fails_with("audio_device_lost"):
        lose_the_speaker_by(sound.close)
    with fails_with("no_audio_device", "no sound server"):
        agent.voice.say("One.")
    assert "✗ speaking" in cli("doctor").stdout
    sound.start()
    with fails_with("helper_crashed"):
        lose_the_speaker_by(lambda: os.kill(lattices.daemon.status().helpers["voice"].pid, signal.SIGKILL))
    eventually(lambda: not sound.playing())

    recording = sound.record()
    agent.voice.say("Two.", wait=True)
    eventually(lambda: words_in(recording.samples)[-1:] == ["two"])


def test_each_provider_keeps_a_preferred_voice_across_restarts(sound, api, lattices):
    with fails_with("voice_not_found", "en-us"):
        lattices.voice.select("en-uss")
    with fails_with("voice_not_found", "en_US-john-medium"):
        lattices.voice.select("en_US-john")
    with fails_with("voice_not_found"):
        lattices.voice.say("One.", voice="en-us+nobody")
    assert cli("voice", "select", "en-gb+f3").stdout == "Speaking with system, in en-gb+f3.\n"
    cli("daemon", "stop", "--all")

    assert speech(lattices).preferred_voices == {"system": "en-gb+f3", "openai": "nova"}
    assert lattices.voice.say("Hi", wait=True).job.voice == "en-gb+f3"
    assert lattices.voice.say("One.", provider="openai").job.voice == "nova"
    lattices.voice.select("bella", provider="openai")
    assert lattices.voice.select("", provider="system").preferred_voices == {"openai": "bella"}
    assert lattices.voice.select("").provider == "system"
    listed = lattices.voice.list("en").voices
    assert [each.voice for each in listed if each.selected] == ["en-us"]
    assert {each.provider: each.ready for each in listed} == {"system": True, "piper": False, "openai": True}
    lattices.settings.set("voice.url", "")
    with fails_with("model_not_configured", "voice.url"):
        lattices.voice.say("One.", provider="openai")


def test_a_damaged_choice_of_voice_is_named_and_silences_nothing(sound, lattices, home):
    home.mkdir(exist_ok=True)
    (home / "voice.json").write_text('{"provider": "pip')
    assert lattices.voice.say("Hi", wait=True).job.voice == "en-us"
    assert "voice.json:1" in speech(lattices).warning
    lattices.voice.select("en-gb")
    assert (speech(lattices).warning, speech(lattices).preferred_voices) == (None, {"system": "en-gb"})


def test_the_helper_itself_answers_to_the_old_names(sound, api, lattices, home):
    recording = sound.record()
    helper = Socket("voice")
    assert helper.call("speech.stop")["error"]["data"]["code"] == "helper_unauthorized"
    helper.call("daemon.hello", token=(home / "run/voice.token").read_text())
    assert helper.call("speech.playback.reserve")["result"]["lease"]
    lattices.call("speech.enqueue", {"text": "Two."})
    assert helper.call("speech.enqueue", text="One.", wait=True)["result"]["state"] == "done"
    assert [each["text"] for each in helper.call("speech.status")["result"]["queue"]] == ["Two."]
    helper.close()
    hears(recording, "one", "two")
