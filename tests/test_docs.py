"""The docs' commands and Python examples run, and their links lead somewhere."""

import re
import shutil
import tomllib

import manual
import planted
import pytest
from manual import PAGES, ROOT, commands, fences

import matinee
from matinee import opening
from matinee.cli import parser_for

ON_A_CLUSTER = "spark.md"  # run by test_spark.py
REFITTING = ("evaluate.md", "enrich.md")  # these name no film, so a small library serves
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]


def each(pages):
    return pytest.mark.parametrize("page", list(pages), ids=lambda page: page.name)


def has_examples(page):
    return any(language != "text" for language, _ in fences(page))


@pytest.mark.slow
@each(page for page in PAGES if has_examples(page) and page.name != ON_A_CLUSTER)
def test_examples_run(page, starter_folder, home, tmp_path, monkeypatch):
    if page.name in REFITTING:
        matinee.build(planted.films(), planted.ratings(people=120), save=True)
    else:
        shutil.copytree(starter_folder, opening.starter_folder().path)
    monkeypatch.chdir(tmp_path)
    manual.run(page, monkeypatch)


@each(filter(has_examples, PAGES))
def test_commands_name_what_exists(page):
    """Also those that cannot be run."""
    for words, _ in commands("".join(code for language, code in fences(page) if language == "sh")):
        match words:
            case ["matinee", *arguments]:
                assert "run" in parser_for(arguments).parse_args(arguments)
            case ["python", script, *arguments]:
                source = (ROOT / script).read_text(encoding="utf-8")
                assert all(f'"{word}"' in source for word in arguments if word.startswith("--"))
            case ["make", target]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text(encoding="utf-8")
            case ["pip", "install", what]:
                assert set(re.findall(r"\w+", what)) <= EXTRAS.keys()


@each(filter(fences, PAGES))
def test_no_example_hides_in_a_fence_of_text(page):
    for language, code in fences(page):
        assert language in ("sh", "python", "text")
        assert language != "text" or not re.search(r"^(matinee|pip|make|curl|python) |matinee\.\w+\(", code, re.M)


@each(PAGES)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
