"""The main job, from an install outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]


def run(*argv, **options):
    done = subprocess.run(argv, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run("uv", "build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the files as they are now, committed or not."""
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for step in (["init"], ["add", "."], ["-c", "user.name=Test", "-c", "user.email=", "commit", "-m", "All"]):
        run("git", *step, cwd=folder)
    return f"git+file://{folder}"


@pytest.mark.timeout(300)
@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_tour_runs_from_an_install(tmp_path, source):
    (built := tmp_path / "source").mkdir()
    python = tmp_path / "an env/bin/python"
    run("uv", "venv", "--python", sys.executable, python.parents[1])
    shutil.copy(ROOT / "constraints.txt", tmp_path)
    run(
        "uv",
        "pip",
        "install",
        "--python",
        python,
        "--constraints",
        "constraints.txt",
        source(built),
        "mcp",
        cwd=tmp_path,
    )
    shutil.rmtree(built)

    env = os.environ | {"PYTHONPATH": f"{ROOT / 'tools'}:{ROOT / 'tests'}"}
    assert str(tmp_path) in run(python, "-c", "import lattices; print(lattices.__file__)", env=env)
    printed = run(python, "-m", "tour", "workspace", cwd=tmp_path, env=env)
    assert all(surface in printed for surface in (" ms  CLI", " ms  SDK", " ms  MCP", "Undid"))
    assert len(Image.open(tmp_path / "out/workspace.png").getcolors(1 << 24)) > 100
    assert "lattices" in run(python.with_name("lats"), "--version")

    (tmp_path / ".kimi-code").mkdir()
    run(python.with_name("lats"), "setup", "--yes", env={"HOME": str(tmp_path), "PATH": str(python.parent)})
    skill = "skills/lattices/SKILL.md"
    assert (tmp_path / ".kimi-code" / skill).read_text().startswith((ROOT / skill).read_text())
