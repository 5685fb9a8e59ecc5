"""The docs' commands and Python examples run, on the starter, and their links lead somewhere."""

import re
import shlex
import shutil
from contextlib import nullcontext, redirect_stdout
from pathlib import Path

import pytest

from matinee import opening
from matinee.cli import main
from matinee.store.folder import FORMAT

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    return EXAMPLE.findall(page.read_text(encoding="utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, starter_folder, home, tmp_path, monkeypatch):
    shutil.copytree(starter_folder, home / f"starter-{FORMAT}-{opening.STARTER_EDITION}")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        for line in re.findall(r"^matinee .*", code.replace("\\\n", ""), re.MULTILINE) if language == "sh" else ():
            command, _, target = line.partition(" > ")
            with (
                Path(target.split()[0]).open("w", encoding="utf-8") if target else nullcontext() as file,
                redirect_stdout(file) if file else nullcontext(),
            ):
                assert main(shlex.split(command, comments=True)[1:]) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
