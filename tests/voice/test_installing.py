"""Without the voice extra."""

import os

from rig.clients import fails_with


def test_the_installer_gets_the_way_out_and_none_of_the_starters_secrets(home, lattices):
    folder = home.parent
    (folder / "sitecustomize.py").write_text("import sys; sys.modules['webrtcvad'] = None")
    (folder / ".profile").write_text(f"export PATH={folder}:$PATH\n")
    (folder / "uv").write_text('#!/bin/sh\necho "[$SSL_CERT_DIR] [$SOME_KEY]" >&2; exit 1\n')
    (folder / "uv").chmod(0o755)
    os.environ.update(PYTHONPATH=str(folder), SSL_CERT_DIR="/company", SOME_KEY="secret")
    with fails_with("helper_not_installed", "helpers install voice"):
        lattices.voice.say("Hello")
    with fails_with("install_failed", "[/company] []"):
        lattices.helpers.install("voice")


def test_with_neither_uv_nor_pip_the_error_has_the_command(home, lattices):
    """As after `uv tool install`, when uv is not on PATH."""
    hiding = "import shutil, sys; sys.modules['webrtcvad'] = sys.modules['pip'] = None; which = shutil.which\n"
    hiding += "shutil.which = lambda name, **options: None if name == 'uv' else which(name, **options)"
    (home.parent / "sitecustomize.py").write_text(hiding)
    os.environ["PYTHONPATH"] = str(home.parent)
    with fails_with("install_failed", "Run: uv pip install --python"):
        lattices.helpers.install("voice")
