"""Reading a saved picture."""

import asyncio
import io
from typing import Annotated, Literal

import msgspec

from lattices.core.api import Model, Text, job, verb
from lattices.core.domains.computer.operator import LANGUAGES
from lattices.core.domains.computer.views import Views
from lattices.core.domains.runs.artifacts import Source, open_picture
from lattices.core.domains.runs.report import Rendering
from lattices.core.host.endpoints import Endpoint
from lattices.core.host.settings import Settings
from lattices.core.host.supervisor import Action

Phrase = Annotated[str, msgspec.Meta(min_length=1)]
_LONGEST_SIDE = 2048


class Analysis(Text):
    """`verified` is there when `contains` or `notContains` was given."""

    path: str
    verified: bool | None = None

    def __str__(self) -> str:
        return self.text if self.verified is None else f"{self.text}\nverified: {str(self.verified).lower()}"


class _Png(Model):
    content: bytes


@job
async def read_picture(views: Views, path: str, languages: str) -> Text:
    import numpy as np

    grey = await asyncio.to_thread(lambda: np.asarray(open_picture(path).convert("L")))
    lines = await asyncio.to_thread((await views.reader(languages)).read, grey)
    return Text("\n".join(line.text for line in lines))


@job
async def fit_for_model(rendering: Rendering, path: str) -> _Png:
    def encode() -> _Png:
        image = open_picture(path)
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        image.save(content := io.BytesIO(), "PNG")
        return _Png(content.getvalue())

    async with rendering.turn:
        return await asyncio.to_thread(encode)


@verb("artifacts.analyze", backend="action", positional=("artifactId",), listing="rare")
async def analyze(
    action: Action,
    settings: Settings,
    endpoint: Endpoint,
    source: Source,
    mode: Literal["ocr", "vision"] = "ocr",
    instruction: str | None = None,
    contains: Phrase | None = None,
    not_contains: Phrase | None = None,
) -> Analysis:
    """Read the text of a saved picture on this machine, or ask the configured vision model about it.

    mode: Read its text, or ask a vision model.
    instruction: The question, in mode vision.
    contains: Text that must be in what was read, in any case and spacing.
    not_contains: Text that must not be.

    $ lattices artifacts analyze --path desk.png --contains Saved
    """
    path = str(source.path)
    if mode == "vision":
        endpoint.require()
        text = await endpoint.ask(
            instruction or "Describe this picture.", (await action.run(fit_for_model, path)).content
        )
    else:
        text = (await action.run(read_picture, path, settings.get(LANGUAGES))).text
    wanted = [(phrase, there) for phrase, there in ((contains, True), (not_contains, False)) if phrase]
    return Analysis(
        text, path, all((_plain(phrase) in _plain(text)) == there for phrase, there in wanted) if wanted else None
    )


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
