"""A batch of computer and browser tasks on a local Ray cluster, with one hidden desktop for each worker.

    pip install ray
    python examples/fleet.py --workers 2 --tasks 8

It needs Mousepad and Chromium, and prints a line of JSON for each task.
"""

import argparse
import json
import os
import secrets
import tempfile
from pathlib import Path

# Ray reads these as it is imported: report no usage, and listen on loopback only.
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

import ray
from ray.util import ActorPool

import lattices

FORM = """document.body.innerHTML = `<label>Note <input></label>
  <button onclick="document.title = 'Sent ' + document.querySelector('input').value">Send</button>`"""


@ray.remote(num_cpus=1)
class Worker:
    """An agent with a desktop and a browser of its own, on whichever machine Ray puts it."""

    def __init__(self):
        self.desktop = f"fleet-{secrets.token_hex(3)}"
        self.client = lattices.connect(agent=self.desktop)
        self.client.desktop.open(self.desktop, size="1280x800")
        self.editor = None

    def run(self, kind, text):
        try:
            outcome = {"saw": getattr(self, kind)(text)}
        except lattices.LatticesError as error:
            outcome = {"error": error.code, "message": str(error)}
        return {"kind": kind, "text": text, "desktop": self.desktop, **outcome}

    def computer(self, text):
        """Type into an editor, and read its window back."""
        self.editor = self.editor or self.client.apps.open("mousepad", desktop=self.desktop).wid
        window = {"wid": self.editor, "desktop": self.desktop}
        self.client.computer.press("ctrl+a", **window)
        self.client.computer.type(text, **window)
        return next(line.strip() for line in self.client.computer.observe(**window).text.splitlines() if text in line)

    def browser(self, text):
        """Fill in a form, and read what the page made of it."""
        self.client.browser.open("about:blank")
        self.client.browser.evaluate(FORM)
        self.client.browser.fill(label="Note", value=text)
        self.client.browser.click(label="Send")
        return self.client.browser.evaluate("document.title").value

    def close(self):
        self.client.desktop.close(self.desktop)


def start_cluster(workers, folder):
    # The daemon starts first, while HOME is still the user's. Unless Ray finds this file in its HOME, it asks the
    # clouds' metadata addresses where it runs, even with usage reports off.
    os.environ |= {"LATTICES_HOME": lattices.daemon.status().home, "HOME": folder}
    Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
    ray.init(
        address="local",
        num_cpus=workers,
        num_gpus=0,
        resources={"TPU": 0},
        include_dashboard=False,
        object_store_memory=80 << 20,
        _temp_dir=folder,
        log_to_driver=False,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--tasks", type=int, default=8)
    options = parser.parse_args()
    tasks = [("browser" if 2 * n >= options.tasks else "computer", f"order {n}") for n in range(options.tasks)]
    with tempfile.TemporaryDirectory(prefix="ray-", dir="/tmp") as folder:
        start_cluster(options.workers, folder)
        workers = [Worker.remote() for _ in range(options.workers)]
        try:
            done = []
            for outcome in ActorPool(workers).map_unordered(lambda worker, task: worker.run.remote(*task), tasks):
                print(json.dumps(outcome), flush=True)
                done.append(outcome)
        finally:
            ray.wait([worker.close.remote() for worker in workers], num_returns=len(workers), timeout=30)
            ray.shutdown()
    return int(any("error" in each for each in done))


if __name__ == "__main__":
    raise SystemExit(main())
