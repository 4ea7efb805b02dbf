import pytest
from every_verb.surfaces import Refused
from every_verb.world import LEFT, World
from rig.audio import MODELS, SoundServer
from rig.hooks import next_request
from rig.talker import recogniser
from rig.waiting import eventually

LONG = "The quick brown fox jumps over the lazy dog. " * 20


class Area(World):
    def build(self):
        recogniser()
        self.open_desktop()
        self.sound = self.closing(SoundServer(self.user))
        self.speaker = self.sound.record()
        self.voice = self.person.voice
        self.person.settings.set("voice.models", str(MODELS))
        self.person.settings.set("voice.replies", False)

    def voice_say(self, call):
        self._silence()
        heard = self.speaker.heard
        assert call(text=LONG * self.scale).state == "speaking"
        eventually(lambda: self.speaker.heard > heard)

    def voice_status(self, call):
        said = self._say(call)
        assert call().helper.status.current.id == said.id

    def voice_stop(self, call):
        self._say(call)
        assert call().stopped == 1
        eventually(lambda: not self.sound.playing())

    def voice_pause(self, call):
        self._say(call)
        assert call().state == "paused"
        self.speaker.until_silent(0.1)

    def voice_resume(self, call):
        self._say(call)
        call.also("voice.pause")
        heard = self.speaker.heard
        assert call().state == "speaking"
        eventually(lambda: self.speaker.heard > heard + 0.1)

    def voice_seek(self, call):
        self._say(call)
        call.also("voice.pause")
        assert call(seconds=1.5).current.position == 1.5

    def voice_skip(self, call):
        self._say(call)
        second = call.also("voice.say", text=LONG)
        call()
        eventually(lambda: (current := self.voice.status().helper.status.current) and current.id == second.id)

    def voice_lease(self, call):
        self._silence()
        lease = call(agent="reviewer", task="Findings").lease
        assert self.voice.status().helper.status.lease.task == "Findings"
        call.also("voice.release", lease=lease)

    def voice_release(self, call):
        self._silence()
        assert call(lease=call.also("voice.lease", agent="reviewer", task="Findings").lease).released
        assert self.voice.status().helper.status.lease is None

    def voice_list(self, call):
        assert "en-us" in [each.voice for each in call(language="en", provider="system").voices]

    def voice_select(self, call):
        self.voice.select("en-us", provider="system")
        call(voice="en-gb", provider="system")
        assert self._say(call).job.voice == "en-gb"

    def voice_simulate(self, call):
        self.put(self.mail)
        assert call(text="put mail on the left", execute=True).status == "done"
        assert self.x.frame_of(self.mail) == LEFT

    def voice_reconnect(self, call):
        assert call().microphone == "mic"

    def voice_listen(self, call):
        self._listen(call, call)
        self.speaker.silent_for(0.1)  # by when a command that took the microphone along has gone
        assert self.sound.microphone_open()
        call.also("voice.stopListening", cancel=True)

    def voice_stop_listening(self, call):
        self._listen(call, lambda **params: call.also("voice.listen", **params))
        assert call(cancel=True).status == "cancelled"
        eventually(lambda: not self.sound.microphone_open())

    def _silence(self):
        self.voice.stop()
        eventually(lambda: not self.sound.playing())

    def _say(self, call):
        self.voice.stop()
        return call.also("voice.say", text=LONG * self.scale)

    def _listen(self, call, listen):
        self.voice.stop()
        if call.surface.name == "MCP":
            with pytest.raises(Refused, match="approval_required"):
                call.also("voice.listen")
            self.person.agents.approve(next_request(self.person).id)
        assert listen(mode="transcribe").status == "listening"
