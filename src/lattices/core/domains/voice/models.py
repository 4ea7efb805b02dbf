"""Speech models: found in the person's folder or downloaded to it, loaded when needed and unloaded when idle."""

import asyncio
import gc
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar, cast

import msgspec

from lattices.core.api import Event, Events, LatticesError, Service
from lattices.core.domains.voice.downloads import Advance, checksum_of, download, sha256
from lattices.core.host import memory
from lattices.core.host.locks import Locks
from lattices.core.host.login import Login
from lattices.core.host.settings import Setting, Settings
from lattices.core.link import home

T = TypeVar("T")
Progress = Callable[[str], None]

FOLDER = Setting[str](
    "voice.models",
    Annotated[str, msgspec.Meta(pattern="^([/~].*)?$")],
    "",
    "The folder that holds speech models and gets those that are downloaded; models in the Lattices home by default.",
)
UNLOAD_AFTER = Setting[float](
    "voice.unloadAfter", Annotated[float, msgspec.Meta(gt=0)], 300, "Seconds that an unused speech model stays loaded."
)
_BAR_STEPS = 20
_WORTH_A_BAR = 1 << 20


@dataclass(frozen=True)
class ModelFiles:
    #: What people call it.
    name: str
    #: Its repository on Hugging Face, and its files' paths there.
    repo: str
    files: tuple[str, ...]


class Downloading(Event):
    """A speech model is being downloaded. `done` and `size` are the bytes of its current file."""

    event: ClassVar[str] = "voice.downloading"

    model: str
    done: int
    size: int


def onnx_session(path: Path, *, pooled: bool = False) -> Any:
    """A session whose threads sleep between runs and whose memory goes back after each.

    A `pooled` one keeps it until it is unloaded, which halves the time of many short runs.
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.enable_cpu_mem_arena = pooled
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


class Models(Service):
    def __init__(self, settings: Settings, events: Events, login: Login) -> None:
        self._settings = settings
        self._events = events
        self._login = login
        self._loaded: dict[tuple[Path, ...], tuple[ModelFiles, asyncio.Task[Any]]] = {}
        self._timers: dict[tuple[Path, ...], asyncio.TimerHandle] = {}
        self._fetching = Locks[ModelFiles]()

    @property
    def folder(self) -> Path:
        return Path(self._settings.get(FOLDER) or home.path("models")).expanduser()

    @property
    def loaded(self) -> list[str]:
        return [model.name for model, loading in self._loaded.values() if loading.done()]

    def paths(self, model: ModelFiles) -> tuple[Path, ...]:
        """Where its files are or will be: as downloaded, in a clone of the repository, or loose in the folder."""
        folder = self.folder
        layouts = [tuple(folder / root / name for name in model.files) for root in (model.repo, Path(model.repo).name)]
        layouts.append(tuple(folder / Path(name).name for name in model.files))
        return next((paths for paths in layouts if all(map(Path.exists, paths))), layouts[0])

    def present(self, model: ModelFiles) -> bool:
        return all(map(Path.exists, self.paths(model)))

    async def fetch(self, model: ModelFiles, progress: Progress) -> tuple[Path, ...]:
        """Its files, which are downloaded if they are not here."""
        async with self._fetching[model]:
            paths = self.paths(model)
            for name, path in zip(model.files, paths, strict=True):
                if not path.exists():
                    home.folder()
                    env = await self._login.environment() | dict(os.environ)
                    await download(model.repo, name, path, env, self._bar(model, progress))
            return paths

    async def get(self, model: ModelFiles, load: Callable[..., T], progress: Progress = lambda message: None) -> T:
        """What `load(*paths)` makes of it, in a thread. Ask for each use: one that nobody asks for is unloaded."""
        paths = await self.fetch(model, progress)
        if paths not in self._loaded:
            self._loaded[paths] = model, asyncio.create_task(self._load(model, paths, load))
        if timer := self._timers.get(paths):
            timer.cancel()
        loading = self._loaded[paths][1]
        self._timers[paths] = asyncio.get_running_loop().call_later(
            self._settings.get(UNLOAD_AFTER), self._unload, paths
        )
        loaded = await asyncio.shield(loading)
        if isinstance(loaded, LatticesError):
            raise loaded
        return cast(T, loaded)

    async def _load(self, model: ModelFiles, paths: tuple[Path, ...], load: Callable[..., T]) -> T | LatticesError:
        """A failure is returned, since whoever asked may have gone."""
        ours = [path for path in paths if checksum_of(path).exists()]

        def checked() -> T:
            if any(sha256(path) != checksum_of(path).read_text() for path in ours):
                raise ValueError("it has changed since it was downloaded")
            return load(*paths)

        try:
            return await asyncio.to_thread(checked)
        except Exception as error:  # each library has its own, and ONNX Runtime's have no common base
            self._loaded.pop(paths, None)
            for path in ours:
                path.unlink(missing_ok=True)
                checksum_of(path).unlink(missing_ok=True)
            why = str(error).strip().rpartition("failed:")[2].strip(" .")[:200]
            hint = "It was removed: call again to download it anew." if ours else "Replace its files, or remove them."
            return LatticesError(
                "model_corrupt", f"The model {model.name} in {paths[0].parent} is damaged: {why}.", hint
            )

    def _unload(self, paths: tuple[Path, ...]) -> None:
        del self._timers[paths]
        self._loaded.pop(paths, None)
        gc.unfreeze()  # each late import freezes all that is alive, which may hold the model
        gc.collect()
        memory.give_back()

    def _bar(self, model: ModelFiles, progress: Progress) -> Advance:
        shown = -1

        def advance(done: int, size: int) -> None:
            nonlocal shown
            steps = _BAR_STEPS * done // size
            if size >= _WORTH_A_BAR and steps != shown:
                shown, bar = steps, ("█" * steps).ljust(_BAR_STEPS, "░")
                progress(f"Downloading {model.name} ({size / 1e6:.0f} MB) {bar} {100 * steps // _BAR_STEPS}%")
                self._events.emit(Downloading(model.name, done, size))

        return advance
