"""Installed outside the checkout, with only what the package declares."""

import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from conftest import lacking

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.slow


def run(*words, cwd):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(words, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """Of a new virtual environment."""
    venv.create(folder := tmp_path_factory.mktemp("venv"), with_pip=True)
    return folder / ("Scripts" if sys.platform == "win32" else "bin")


def install_and_ask(scripts, source, cwd):
    pip = [scripts / "python", "-m", "pip"]
    run(*pip, "uninstall", "--yes", "matinee", cwd=cwd)
    run(*pip, "install", "--no-compile", source, cwd=cwd)
    answer = run(scripts / "matinee", "similar", "the matrix", cwd=cwd)
    assert answer.stdout.startswith("Films like The Matrix (1999)")
    assert "The Matrix Reloaded" in answer.stdout
    assert "matinee build" in answer.stderr


def test_from_a_wheel(scripts, tmp_path):
    run(scripts / "python", "-m", "pip", "wheel", "--no-deps", ROOT, cwd=tmp_path)
    (wheel,) = tmp_path.glob("matinee-*.whl")
    assert wheel.stat().st_size < 6_000_000
    with zipfile.ZipFile(wheel) as packed:
        sizes = {file.filename: file.file_size for file in packed.infolist()}
    assert 0 < sum(size for name, size in sizes.items() if name.startswith("matinee/starter/")) < 2_000_000
    assert {"matinee/starter/NOTICE.md", "matinee/web/static/index.html"} <= sizes.keys()
    install_and_ask(scripts, wheel, tmp_path)


def test_from_a_git_url(scripts, tmp_path):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        lacking("needs git and a clone")
    install_and_ask(scripts, f"git+{ROOT.as_uri()}", tmp_path)
