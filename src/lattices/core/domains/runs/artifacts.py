"""The files of runs: listing them, and looking closely at the pictures."""

import asyncio
import io
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

import msgspec

from lattices.core.api import Call, Count, Derived, LatticesError, Model, PathText, Picture, job, verb
from lattices.core.api.models import Fraction
from lattices.core.desktop.geometry import Rect
from lattices.core.domains.runs.folders import Artifact, Run
from lattices.core.domains.runs.report import Rendering
from lattices.core.domains.runs.store import Runs
from lattices.core.host.files import write_atomically
from lattices.core.host.supervisor import Action

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PIXELS = 70_000_000


class ArtifactList(Model):
    when_none = "The run has no files. Screenshots, recordings and downloads land in it."

    run_id: str
    artifacts: list[Artifact]


class Ratios(Model):
    x: Fraction
    y: Fraction
    w: Fraction
    h: Fraction


class Zoomed(Picture):
    """`region` is the part of the source that it shows."""

    region: Rect
    id: str | None = None


@dataclass
class Source(Derived):
    path: Path
    run: Run | None

    @classmethod
    async def provide(
        cls,
        call: Call,
        runs: Runs,
        artifact_id: str | None = None,
        path: PathText | None = None,
        run_id: str | None = None,
    ) -> Self:
        """The picture that a call means.

        artifact_id: From artifacts.list; by default the run's latest picture.
        path: Any picture file instead.
        run_id: By default your latest run.
        """
        if path and artifact_id:
            raise LatticesError("invalid_params", "It is unclear which picture.", "Give artifactId or path, not both.")
        if path:
            return cls(call.path(path), runs.get(run_id) if run_id else None)
        run = await runs.meant(call, run_id if artifact_id is None else artifact_id.partition("/")[0])
        for each in reversed(await asyncio.to_thread(run.files)):
            is_original = each.mime_type.startswith("image/") and not each.relative_path.startswith("zoom-")
            if each.id == artifact_id or (artifact_id is None and is_original):
                return cls(Path(each.path), run)
        raise LatticesError("artifact_not_found", f"{run.id} has no such picture.", "artifacts.list shows its files.")


def open_picture(path: str) -> "Image":
    from PIL import Image

    if not Path(path).is_file():
        raise LatticesError("artifact_not_found", f"There is no file {path}.", "artifacts.list shows a run's files.")
    try:
        with Image.open(path, formats=("PNG", "JPEG", "WEBP", "GIF", "BMP")) as image:
            _require_size(*image.size)
            return image.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise LatticesError("not_a_picture", f"{path} cannot be read as a picture.", "Give a PNG or JPEG.") from None


def _require_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        message = f"A picture of {width}×{height} is over the limit of {MOST_PIXELS // 10**6} megapixels."
        raise LatticesError("picture_too_large", message, "Use a smaller region or scale.")


@verb("artifacts.list", positional=("runId",), listing="rare")
async def list_artifacts(call: Call, runs: Runs, run_id: str | None = None, limit: Count = 100) -> ArtifactList:
    """See the files of a run, oldest first: screenshots, recordings, downloads and its steps' pictures.

    run_id: By default your latest run.
    limit: How many of its latest files.

    $ lattices artifacts list
    """
    run = await runs.meant(call, run_id)
    return ArtifactList(run.id, (await asyncio.to_thread(run.files))[-limit:])


def _magnified(source: str, region: Rect | None, ratios: Ratios | None, scale: float, path: str) -> Zoomed:
    from PIL import Image

    image = open_picture(source)
    whole = Rect(0, 0, *image.size)
    if ratios:
        sides = (ratios.x * whole.w, ratios.y * whole.h, ratios.w * whole.w, ratios.h * whole.h)
        region = Rect(*map(round, sides))
    if not (part := (region or whole) & whole).area:
        raise LatticesError("invalid_params", f"{region} shows nothing of the picture.", f"The picture is {whole}.")
    size = max(1, round(part.w * scale)), max(1, round(part.h * scale))
    _require_size(*size)
    zoomed = image.crop((part.x, part.y, part.right, part.bottom)).resize(size, Image.Resampling.LANCZOS)
    zoomed.save(content := io.BytesIO(), "PNG", compress_level=1)
    write_atomically(Path(path), content.getvalue(), durable=False)
    return Zoomed(path, *size, part)


@job
async def magnify(
    rendering: Rendering, source: str, region: Rect | None, ratios: Ratios | None, scale: float, path: str
) -> Zoomed:
    async with rendering.turn:
        return await asyncio.to_thread(_magnified, source, region, ratios, scale, path)


@verb("artifacts.zoom", changes=True, backend="action", positional=("artifactId",), listing="rare")
async def zoom(
    call: Call,
    runs: Runs,
    action: Action,
    source: Source,
    region: Rect | None = None,
    ratios: Ratios | None = None,
    scale: Annotated[float, msgspec.Meta(gt=0, le=8)] = 2,
) -> Zoomed:
    """Enlarge part of a saved picture, to read small detail.

    region: In its pixels.
    scale: How many times to enlarge it.
    ratios: Or in fractions of its size.

    $ lattices artifacts zoom --path desk.png --region 0,0,400,200
    """
    if region and ratios:
        raise LatticesError("invalid_params", "It is unclear what to enlarge.", "Give region or ratios, not both.")
    run = source.run or runs.run_of(call)
    file = run.new_file("zoom", ".png")
    zoomed = await action.run(magnify, str(source.path), region, ratios, scale, str(file))
    zoomed.id = f"{run.id}/{file.name}"
    runs.room.grew()
    return zoomed
