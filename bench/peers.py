"""The peers: installed under .cache when first needed, and run with their telemetry and update checks off."""

import os
import subprocess
from pathlib import Path

from rig.mcp_pipe import McpPipe
from rig.sandbox import LATTICES

_FOLDER = Path(__file__).parents[1] / ".cache" / "peers"
_INSTALLING = dict(os.environ)  # taken before a sandbox replaces it
QUIET = {
    "DO_NOT_TRACK": "1",
    "CUA_DRIVER_RS_TELEMETRY_ENABLED": "0",
    "CUA_DRIVER_RS_UPDATE_CHECK": "0",
    "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1",
}


def _installed(package, *steps):
    folder = _FOLDER / package.replace("/", "-")
    if not (folder / "installed").exists():
        print(f"Installing {package} into .cache/peers", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        for step in steps:
            subprocess.run(step, cwd=folder, env=_INSTALLING, check=True)
        (folder / "installed").touch()
    return folder


def from_pypi(package):
    """The folder of a package's commands."""
    steps = (["uv", "venv", "-q", "--clear", "env"], ["uv", "pip", "install", "-q", "--python", "env", package])
    return _installed(package, *steps) / "env" / "bin"


def from_npm(package):
    """The node_modules folder that holds a package."""
    install = ["npm", "install", "--silent", "--prefix", ".", "--cache", _FOLDER / "npm", package]
    return _installed(package, install) / "node_modules"


class McpServer(McpPipe):
    def __init__(self, *argv, env=None):
        super().__init__(*argv, env=QUIET | (env or {}))


def lattices(*flags, env=None):
    return McpServer(LATTICES, "mcp", *flags, env=env)


def cua_driver(env=None):
    return McpServer(from_pypi("cua-driver==0.37.0") / "cua-driver", "mcp", "--direct", env=env)


def xa11y(env=None):
    return McpServer(from_pypi("xa11y==0.15.4") / "xa11y", "mcp", env=env)


def playwright_mcp(*flags, env=None):
    return McpServer(
        from_npm("@playwright/mcp@0.0.88") / ".bin" / "playwright-mcp", "--headless", "--isolated", *flags, env=env
    )
