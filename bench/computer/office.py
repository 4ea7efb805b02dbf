"""Editing and saving in LibreOffice, as an agent would. A sample counts when the saved file holds what was typed."""

import zipfile

from rig.waiting import eventually

from bench import peers
from bench.computer.desk import hidden_apps, said
from bench.harness import Contender


def run(bench):
    with hidden_apps(bench) as apps, peers.lattices(env=apps.desktop.env) as ours:

        def call(tool, **arguments):
            result = ours.call(tool, **arguments)
            assert said(result), result
            return result["structuredContent"]

        def saved(wid, name):
            """The text of the document, which is given a name the first time."""
            path = apps.folder / name
            was = path.stat().st_mtime_ns if path.exists() else None
            for dialog in call("computer_click", wid=wid, menu="File > Save").get("opened", ()):
                call("computer_type", wid=dialog, label="Name", text=str(path), replace=True)
                call("computer_click", wid=dialog, label="Save", role="button")
            eventually(lambda: path.exists() and path.stat().st_mtime_ns != was and zipfile.is_zipfile(path))
            return zipfile.ZipFile(path).read("content.xml").decode()

        sheet = call("apps_open", app="LibreOffice Calc")["wid"]
        call("computer_click", wid=apps.new_window({sheet}, "Tip of the Day"), label="OK")
        _sheet(bench, call, sheet, saved)
        _document(bench, call, call("apps_open", app="LibreOffice Writer")["wid"], saved)


def _sheet(bench, call, wid, saved):
    def fill(sample):
        text = f"Apples\t{sample}\nApp\t4\nSum\t=SUM(B1:B2)*1000"
        return call("computer_type", wid=wid, label="A1", text=text)

    def filled(sample, typed):
        content, total = saved(wid, "sheet.ods"), (sample + 4) * 1000
        return typed["verified"] and f'"{total}"' in typed["changed"] and f">{total}<" in content and ">App<" in content

    bench.compare("Six cells into LibreOffice Calc (MCP)", Contender("Lattices", fill, filled), samples=3, warmup=1)
    look = Contender("Lattices", lambda _: call("computer_observe", wid=wid), lambda _, seen: '"A3"' in seen["text"])
    bench.compare("Its tree, with a thousand cells in view (MCP)", look, samples=5)


def _document(bench, call, wid, saved):
    def write(sample):
        text = "\n".join(f"teh paragraph {sample}.{each}" for each in range(100))
        return call("computer_type", wid=wid, role="document", text=text, replace=True)

    def written(sample, typed):
        content = saved(wid, "text.odt")
        return typed["verified"] and content.count("teh paragraph") == 100 and f" {sample}.99<" in content

    work = "100 paragraphs over a LibreOffice Writer document (MCP)"
    bench.compare(work, Contender("Lattices", write, written), samples=3, warmup=1)
