"""Which voice speaks."""

import re
from typing import Annotated, Literal

import msgspec

from lattices.core.api import Call, LatticesError, Model, Service
from lattices.core.domains.voice.declaring import voice_verb
from lattices.core.domains.voice.speaking.providers import OpenAi, Piper, Provider, ProviderName, System, VoiceInfo
from lattices.core.host.configs import ConfigFile
from lattices.core.link import home

VoiceName = Annotated[str, msgspec.Meta(max_length=100, pattern=r"^[^/\x00]*$")]
_LIKE_PIPERS = re.compile(r"[a-z]{2,3}_[A-Z]{2}-")


class Choice(Model):
    """The provider that speaks unless a call names another, and each provider's preferred voice."""

    provider: ProviderName
    preferred_voices: dict[ProviderName, str]

    def __str__(self) -> str:
        return f"Speaking with {self.provider}, in {self.preferred_voices.get(self.provider, 'its default voice')}."


class _Stored(msgspec.Struct, rename="camel"):
    version: Literal[1] = 1
    provider: ProviderName = "system"
    preferred_voices: dict[ProviderName, VoiceName] = {}


class VoiceList(Model):
    when_none = "No voice matches."

    voices: list[VoiceInfo]


class Voices(Service):
    def __init__(self, system: System, piper: Piper, openai: OpenAi) -> None:
        self.providers: dict[ProviderName, Provider] = {each.name: each for each in (piper, openai, system)}
        self._piper = piper
        self._file = ConfigFile(home.path("voice.json"), _Stored)
        #: What was wrong with voice.json when `choice` was last read.
        self.warning: str | None = None

    @property
    def choice(self) -> Choice:
        try:
            stored, self.warning = self._file.last_good(), self._file.problem
        except LatticesError as error:
            stored, self.warning = _Stored(), f"{error.message} The system's voice speaks until one is selected."
        return Choice(stored.provider, dict(stored.preferred_voices))

    def meant(self, provider: ProviderName | None, voice: str | None) -> tuple[Provider, str]:
        choice = self.choice
        found = self.providers[provider or (self._owner(voice, choice) if voice else choice.provider)]
        return found, voice or choice.preferred_voices.get(found.name) or found.default

    async def prefer(self, provider: ProviderName, voice: str) -> None:
        async with self._file.writing:
            choice = self.choice
            voices = {name: each for name, each in (choice.preferred_voices | {provider: voice}).items() if each}
            speaking = provider if voice else "system" if choice.provider == provider else choice.provider
            await self._file.replace(_Stored(1, speaking, voices))

    def _owner(self, voice: str, choice: Choice) -> ProviderName:
        """Text goes to the endpoint only for a name that is surely its own: a slip of the pen stays on this machine."""
        if _LIKE_PIPERS.match(voice) or self._piper.knows(voice):
            return "piper"
        return "openai" if voice in (*OpenAi.USUAL, choice.preferred_voices.get("openai")) else "system"


@voice_verb("voice.list", changes=False, positional=("language",))
async def list_voices(voices: Voices, language: str = "", provider: ProviderName | None = None) -> VoiceList:
    """See the voices that can speak.

    Any other voice of rhasspy/piper-voices on Hugging Face works by its name too, such as de_DE-thorsten-medium.

    language: Only those whose language starts like this.
    provider: Only this provider's.

    $ lattices voice list en
    """
    found: list[VoiceInfo] = []
    for each in [voices.providers[provider]] if provider else voices.providers.values():
        try:
            found += await each.voices()
        except LatticesError:
            if provider:
                raise
    speaking, voice = voices.meant(None, None)
    for info in found:
        info.selected = (info.provider, info.voice) == (speaking.name, voice)
    wanted = language.lower().replace("_", "-")
    return VoiceList([each for each in found if not each.language or each.language.lower().startswith(wanted)])


@voice_verb("voice.select", positional=("voice",))
async def select(call: Call, voices: Voices, voice: VoiceName, provider: ProviderName | None = None) -> Choice:
    """Choose the voice that speaks from now on. A Piper voice is downloaded if it is not here.

    Each provider keeps its own choice, for calls that name only the provider.

    voice: A name from voice.list. An empty one clears the provider's choice, and the system's speaks instead.
    provider: Whose voice it is, when its name does not say.

    $ lattices voice select en_US-ljspeech-medium
    $ lattices voice select "" --provider piper
    """
    found, _ = voices.meant(provider, voice)
    if voice:
        await found.prepare(voice, call.progress)
        await found.warm(voice)
    await voices.prefer(found.name, voice)
    return voices.choice
