"""A run as one HTML file that needs nothing else: no script, no font and no request."""

import asyncio
import base64
import io
import itertools
import json
from datetime import datetime
from html import escape
from pathlib import Path
from string import Template

from lattices.core.api import Call, Model, PathText, Service, job, verb
from lattices.core.api.wording import clipped
from lattices.core.domains.runs.folders import REPORT, Artifact, Run, Step
from lattices.core.domains.runs.store import Runs
from lattices.core.host.files import output_path, write_atomically
from lattices.core.host.supervisor import Action

#: Pictures and videos are embedded until they add up to this.
MOST_EMBEDDED = 48 << 20
_LONGEST_SIDE = 1280
_LONGEST_VALUE = 2000
_CAPTION = "computer.caption"
_HEADLINE = ("label", "menu", "keys", "url", "selector", "text", "value")


class Report(Model):
    path: str
    steps: int

    def __str__(self) -> str:
        return self.path


class _Page:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._room = MOST_EMBEDDED
        self._numbers = itertools.count(1)
        self.steps = run.read_trace()

    def html(self) -> str:
        run, failed = self._run, sum(bool(each.error) for each in self.steps)
        acts = sum(each.verb != _CAPTION for each in self.steps)
        last = run.completed_at or (self.steps[-1].at if self.steps else run.started_at)
        facts = {
            "By": run.agent or "the person",
            "Started": f"{datetime.fromisoformat(run.started_at).astimezone():%d %b %Y, %H:%M %Z}",
            "Took": self._clock(last),
            "Steps": f"{acts}, {failed} failed" if failed else str(acts),
        }
        steps = "".join(map(self._step, self.steps))
        files = "".join(self._file(each) for each in run.files() if each.kind not in ("step", "report"))
        return Template(Path(__file__).with_suffix(".html").read_text("utf-8")).substitute(
            title=escape(run.title),
            state=run.state,
            id=escape(run.id),
            summary=f'<p class="summary">{escape(run.summary)}</p>' if run.summary else "",
            facts="".join(f"<div><dt>{name}</dt><dd>{escape(value)}</dd></div>" for name, value in facts.items()),
            steps=steps or '<li class="empty">No steps yet. Computer and browser verbs add them.</li>',
            files=f'<h2>Files</h2><div class="files">{files}</div>' if files else "",
        )

    def _step(self, step: Step) -> str:
        if step.verb == _CAPTION:
            return f'<li class="caption">{escape(str(step.params.get("line", "")))}</li>'
        number = next(self._numbers)
        params = {name: _shown(value) for name, value in step.params.items() if (name, value) != ("app", step.app)}
        headline = next((params.pop(name) for name in _HEADLINE if name in params), "")
        params |= dict.fromkeys(step.withheld, "withheld")
        where = " · ".join(filter(None, [step.app, step.desktop, f"at {self._clock(step.at)}", f"{step.ms} ms"]))
        told = [
            f"<h3><b>{escape(step.verb.rpartition('.')[2])}</b> {escape(headline)}</h3>",
            f'<p class="where">{escape(where)}</p>',
            f'<p class="error">{escape(step.error)}</p>' if step.error else "",
            *(f'<p class="param"><i>{escape(name)}</i> {escape(value)}</p>' for name, value in params.items()),
            f"<pre>{escape(_shown(step.summary))}</pre>" if step.summary else "",
        ]
        picture = self._picture(self._run.folder / step.picture, f"After step {number}") if step.picture else ""
        kind = "step failed" if step.error else "step"
        return f'<li class="{kind}" value="{number}"><div>{"".join(told)}</div>{picture}</li>'

    def _file(self, file: Artifact) -> str:
        shown = self._picture(Path(file.path), file.relative_path) if file.kind == "screenshot" else ""
        if file.kind == "recording" and file.bytes <= self._room:
            shown = f'<video controls src="{self._embed("video/mp4", Path(file.path).read_bytes())}"></video>'
        size = f"{file.bytes / 1e6:.1f} MB" if file.bytes >= 100_000 else f"{file.bytes / 1000:.1f} kB"
        return f"<figure>{shown}<figcaption>{escape(file.relative_path)} <i>{size}</i></figcaption></figure>"

    def _picture(self, path: Path, description: str) -> str:
        from PIL import Image

        if self._room <= 0:
            return f'<p class="where">Left out for size: {escape(path.name)}</p>'
        try:
            with Image.open(path) as image:
                image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
                image.convert("RGB").save(small := io.BytesIO(), "WEBP", quality=85, method=0)
        except (OSError, Image.DecompressionBombError):
            return ""
        return f'<img tabindex="0" alt="{escape(description)}" src="{self._embed("image/webp", small.getvalue())}">'

    def _embed(self, mime: str, content: bytes) -> str:
        self._room -= len(content)
        return f"data:{mime};base64,{base64.b64encode(content).decode()}"

    def _clock(self, moment: str) -> str:
        seconds = (datetime.fromisoformat(moment) - datetime.fromisoformat(self._run.started_at)).total_seconds()
        return f"{max(seconds, 0):.1f} s" if seconds < 60 else f"{seconds // 60:.0f} min {seconds % 60 // 1:.0f} s"


def _shown(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return clipped(text, _LONGEST_VALUE)


class Rendering(Service):
    """In Action: reports and enlargements are made one at a time, since each is held whole in memory."""

    def __init__(self) -> None:
        self.turn = asyncio.Lock()


@job
async def write_report(rendering: Rendering, run: Run, path: str) -> Report:
    def write() -> Report:
        page = _Page(run)
        write_atomically(Path(path), page.html().encode(errors="replace"))
        return Report(path, len(page.steps))

    async with rendering.turn:
        return await asyncio.to_thread(write)


@verb("runs.report", changes=True, backend="action", positional=("id",), listing="rare")
async def report(call: Call, runs: Runs, action: Action, id: str | None = None, path: PathText | None = None) -> Report:
    """Write a run as one HTML file with each step's picture, to show a person what was done.

    id: By default your latest.
    path: An .html file; by default in the run's folder.

    $ lattices runs report --path expenses.html
    """
    run = await runs.meant(call, id)
    return await action.run(
        write_report, run, str(output_path(call.path_to_write(path), ".html") if path else run.folder / REPORT)
    )
