"""Who makes the sound: espeak-ng, a Piper voice, or an OpenAI-compatible endpoint."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

from lattices.core.api import LatticesError, Model, Service, nearest
from lattices.core.api.spelling import did_you_mean
from lattices.core.domains.voice.models import Models, Progress
from lattices.core.domains.voice.speaking import piper
from lattices.core.domains.voice.speaking.espeak import espeak
from lattices.core.domains.voice.speaking.pieces import LONGEST_PIECE
from lattices.core.domains.voice.speaking.takes import Sound
from lattices.core.host import programs
from lattices.core.host.endpoints import Url, key_in
from lattices.core.host.login import Login
from lattices.core.host.settings import Setting, Settings

ProviderName = Literal["system", "piper", "openai"]

URL = Setting[str]("voice.url", Url, "", "An OpenAI-compatible speech API, up to and with its /v1. Texts go there.")
MODEL = Setting[str]("voice.model", str, "gpt-4o-mini-tts", "The model to ask at voice.url.")
KEY = Setting[str]("voice.keyVariable", str, "", "The variable in your login environment that holds voice.url's key.")


class VoiceInfo(Model):
    """A voice. One that is not `ready` is downloaded when it is first used."""

    columns = "voice provider language description ready selected"

    voice: str
    provider: ProviderName
    language: str
    description: str
    ready: bool
    selected: bool = False


@dataclass
class Manner:
    voice: str
    rate: float = 1
    model: str | None = None
    instructions: str | None = None


class Provider(Service, ABC):
    name: ClassVar[ProviderName]
    default: ClassVar[str]
    #: How many characters it can make without keeping the listener waiting.
    opening: ClassVar[int]

    @abstractmethod
    async def voices(self) -> list[VoiceInfo]: ...

    @abstractmethod
    async def prepare(self, voice: str, progress: Progress) -> None:
        """Refuse a voice that cannot speak, and fetch what one lacks."""

    @abstractmethod
    async def synthesise(self, text: str, manner: Manner) -> Sound: ...

    async def warm(self, voice: str) -> None:
        """Do what would hold up its first words."""

    def not_found(self, voice: str, known: list[str]) -> LatticesError:
        matches = nearest(voice, known)
        hint = did_you_mean(matches, "voice.list has the voices.")
        return LatticesError("voice_not_found", f"The {self.name} provider has no voice {voice!r}.", hint, matches)


class System(Provider):
    name = "system"
    default = "en-us"
    opening = LONGEST_PIECE
    _WORDS_A_MINUTE = 175

    def __init__(self, login: Login) -> None:
        self._login = login
        self._tables: dict[str, list[list[str]]] = {}

    async def voices(self) -> list[VoiceInfo]:
        named = {row[1]: row[3].replace("_", " ") for row in reversed(await self._table("--voices"))}
        return [VoiceInfo(voice, self.name, voice, named[voice], True) for voice in sorted(named)]

    async def prepare(self, voice: str, progress: Progress) -> None:
        """A voice is a language, or the start of one as in `en`, with perhaps a variant as in `en-us+f3`."""
        language, plus, variant = voice.partition("+")
        known = [row[1] for row in await self._table("--voices")]
        if not any(f"{each}-".lower().startswith(f"{language}-".lower()) for each in known):
            raise self.not_found(voice, known)
        if plus and variant not in (variants := [row[4][3:] for row in await self._table("--voices=variant")]):
            raise self.not_found(voice, [f"{language}+{each}" for each in variants])

    async def synthesise(self, text: str, manner: Manner) -> Sound:
        options = ("--stdout", "-z", "-v", manner.voice, "-s", str(round(self._WORDS_A_MINUTE * manner.rate)))
        made = await espeak(text, await self._login.environment(), *options)
        return Sound.from_wav(made) if made else Sound(b"", 22_050)

    async def _table(self, option: str) -> list[list[str]]:
        if option not in self._tables:
            listed = await espeak("", await self._login.environment(), option)
            self._tables[option] = [line.split() for line in listed.decode().splitlines()[1:]]
        return self._tables[option]


class Piper(Provider):
    name = "piper"
    default = "en_US-ljspeech-medium"
    opening = 36
    #: Voices trained on recordings in the public domain.
    _SUGGESTED = (default, "en_US-john-medium", "en_GB-cori-high")

    def __init__(self, models: Models, login: Login) -> None:
        self._models = models
        self._login = login

    def knows(self, voice: str) -> bool:
        return bool(piper.NAME.fullmatch(voice)) or self._models.present(piper.files_of(voice))

    async def voices(self) -> list[VoiceInfo]:
        layouts = ("", "piper-voices/*/*/*/*/", f"{piper.REPO}/*/*/*/*/")
        here = [path.name for each in layouts for path in self._models.folder.glob(f"{each}*.onnx.json")]
        names = dict.fromkeys([*self._SUGGESTED, *sorted(name.removesuffix(".onnx.json") for name in here)])
        return [self._describe(voice) for voice in names if self.knows(voice)]

    async def prepare(self, voice: str, progress: Progress) -> None:
        if not self.knows(voice):
            raise self.not_found(voice, [each.voice for each in await self.voices()])
        programs.require("espeak-ng", await self._login.environment())
        await self._models.fetch(piper.files_of(voice), progress)

    async def warm(self, voice: str) -> None:
        await self._models.get(piper.files_of(voice), piper.PiperModel)

    async def synthesise(self, text: str, manner: Manner) -> Sound:
        model = await self._models.get(piper.files_of(manner.voice), piper.PiperModel)
        return Sound(await model.synthesise(text, await self._login.environment(), manner.rate), model.sample_rate)

    def _describe(self, voice: str) -> VoiceInfo:
        named, ready = piper.NAME.fullmatch(voice), self._models.present(piper.files_of(voice))
        language = named["locale"].lower().replace("_", "-") if named else ""
        return VoiceInfo(voice, self.name, language, "Neural, on this machine", ready)


class OpenAi(Provider):
    name = "openai"
    default = "alloy"
    opening = 100
    #: OpenAI's own. Another server has others, so any name is passed on.
    USUAL = ("alloy", "ash", "coral", "echo", "fable", "nova", "onyx", "sage", "shimmer")
    _PATIENCE = 60
    _LARGEST_ANSWER = 16 << 20

    def __init__(self, settings: Settings, login: Login) -> None:
        self._settings = settings
        self._login = login

    async def voices(self) -> list[VoiceInfo]:
        configured = self.USUAL if self._settings.get(URL) else ()
        return [VoiceInfo(voice, self.name, "", f"Made at {URL.name}", True) for voice in configured]

    async def prepare(self, voice: str, progress: Progress) -> None:
        await self._destination()

    async def synthesise(self, text: str, manner: Manner) -> Sound:
        import aiohttp

        url, headers = await self._destination()
        body = {"model": manner.model or self._settings.get(MODEL), "voice": manner.voice, "input": text}
        options = {"response_format": "wav", "speed": manner.rate, "instructions": manner.instructions}
        asked = body | {name: value for name, value in options.items() if value}
        try:
            async with (
                aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(self._PATIENCE), trust_env=True) as session,
                session.post(url, json=asked, headers=headers, allow_redirects=False) as response,
            ):
                if response.status != 200:
                    raise _failed(f"it answered {response.status} {response.reason}")
                content = bytearray()
                async for block in response.content.iter_any():
                    content += block
                    if len(content) > self._LARGEST_ANSWER:
                        raise _failed("its answer is far too long")
            return Sound.from_wav(bytes(content))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _failed(str(error).rstrip(".") or "it did not answer in time") from None
        except ValueError as error:
            raise _failed(str(error)) from None

    async def _destination(self) -> tuple[str, dict[str, str]]:
        if not (url := self._settings.get(URL)):
            hint = f"The person sets {URL.name}, and if need be {MODEL.name} and {KEY.name}."
            raise LatticesError("model_not_configured", "No speech endpoint is configured.", hint)
        key = await key_in(self._settings.get(KEY), self._login, "lattices helpers stop voice")
        return f"{url.rstrip('/')}/audio/speech", {"Authorization": f"Bearer {key}"} if key else {}


def _failed(why: str) -> LatticesError:
    hint = f"Check the voice's name, and the settings {URL.name}, {MODEL.name} and {KEY.name}."
    return LatticesError("speech_failed", f"The speech endpoint gave no sound: {why}.", hint)
