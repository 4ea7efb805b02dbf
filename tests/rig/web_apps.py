"""Real web apps and libraries from npm, unpacked under .cache when first needed. None of their scripts is run."""

import fcntl
import json
import os
import subprocess
from pathlib import Path

from rig.site import Reply

FOLDER = Path(__file__).parents[2] / ".cache" / "web-apps"
_PACKAGES = ("swagger-ui-dist@5.17.14", "react@18.3.1", "react-dom@18.3.1", "quill@2.0.3")
_INSTALLING = dict(os.environ)  # taken before a sandbox replaces it


def installed():
    """The folder to serve."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    with open(FOLDER / "installed", "a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        if (FOLDER / "installed").read_text() != " ".join(_PACKAGES):
            install = [
                "npm",
                "install",
                "--silent",
                "--ignore-scripts",
                "--no-audit",
                "--prefix",
                ".",
                "--cache",
                "npm",
            ]
            subprocess.run([*install, *_PACKAGES], cwd=FOLDER, env=_INSTALLING, check=True)
            record.truncate(0)
            record.write(" ".join(_PACKAGES))
    return FOLDER / "node_modules"


def swagger_ui(site):
    """The address of Swagger UI, a React app, showing an API that `site` serves."""
    parameters = [
        {"name": "city", "in": "query", "required": True, "schema": {"type": "string"}},
        {"name": "unit", "in": "query", "schema": {"type": "string", "enum": ["celsius", "kelvin"]}},
    ]
    replies = {"200": {"description": "Fine", "content": {"application/json": {"schema": {"type": "object"}}}}}
    paths = {
        f"/{name}": {
            "get": {"tags": ["sky"], "summary": f"Get the {name}", "parameters": parameters, "responses": replies}
        }
        for name in ("weather", "wind", "rain", "tide", "sunrise")
    }
    spec = {"openapi": "3.0.0", "info": {"title": "Sky", "version": "1"}, "paths": paths}
    site.page(Reply(json.dumps(spec), headers={"Content-Type": "application/json"}), "/openapi.json")
    return site.page(
        """<link rel=stylesheet href=/swagger-ui-dist/swagger-ui.css><div id=app></div>
        <script src=/swagger-ui-dist/swagger-ui-bundle.js></script><script>
        SwaggerUIBundle({url: "/openapi.json", dom_id: "#app", validatorUrl: null, filter: true,
                         docExpansion: location.search.slice(1) || "list"})
        ready = new Promise((done) => setInterval(() =>
          document.querySelectorAll(".responses-table").length == 5 && done(), 20))</script>"""
    )
