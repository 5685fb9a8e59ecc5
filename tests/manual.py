"""The examples in README.md and docs/, and a terminal to type them into.

An `sh` or `python` fence is an example. A `text` fence holds only output, a formula or a diagram.
"""

import re
import shlex
import shutil
import zipfile
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
import planted
from fastapi.testclient import TestClient

import matinee
from matinee.cli import main
from matinee.web.app import create_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
ELSEWHERE = re.compile(r'(?<=[ "])(?:~|/(?=\w))')  # the start of a path, which is moved into the current folder
# Commands that are checked, but not run.
NOT_RUN = {
    "installs": r"make |source |pip ",
    "takes minutes": r"python benchmarks/",
    "never ends": r"matinee serve",
    "downloads data or models": r"matinee build .*(ml-32m|--meaning)",
    "asks a media server": r"matinee sync",
    "asks TMDB": r"matinee enrich(?! --limit 0)",
}


def fences(page):
    """Each fence's language and text."""
    return FENCE.findall(page.read_text(encoding="utf-8"))


def commands(code):
    """Each command's words, and the file that its output goes to."""
    for line in code.replace("\\\n", "").splitlines():
        if words := shlex.split(line, comments=True):
            yield (words[:-2], words[-1]) if ">" in words else (words, None)


def run(page, monkeypatch, master=None, **names):
    """A page's examples in order, in the current folder. `names` are what its Python takes for granted."""
    write_files()
    for language, code in fences(page):
        code = ELSEWHERE.sub("./", code)
        if language == "python":
            if file := re.match(r"# (\w+\.py)\n", code):
                Path(file[1]).write_text(code, encoding="utf-8")
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh":
            for words, output in commands(code.replace("spark://master:7077", str(master))):
                if not any(re.match(pattern, " ".join(words)) for pattern in NOT_RUN.values()):
                    run_command(words, output, monkeypatch)


def run_command(words, output, monkeypatch):
    match words:
        case ["matinee", *arguments]:
            with Path(output or "output.txt").open("w", encoding="utf-8") as file, redirect_stdout(file):
                assert main(arguments) == 0, words
        case ["curl", url]:
            server().get(url).raise_for_status()
        case ["curl", "--data-binary", file, url]:
            server().post(url, content=Path(file.removeprefix("@")).read_bytes()).raise_for_status()
        case ["export", setting, *_]:
            if setting.startswith("MATINEE_DATABASE="):  # another database, which is empty
                monkeypatch.setenv("MATINEE_HOME", str(Path("another home").absolute()))
        case ["your-program", ratings]:  # it happens to pick just what was hidden
            shutil.copy(Path(ratings).with_name("hidden.csv"), output)
        case _:
            raise AssertionError(f"There is no way to run {words}")


def server():
    return TestClient(create_app(matinee.open()))


def write_files():
    """The files that the examples name."""
    films, ratings = planted.films(), planted.ratings()
    films.to_csv("movies.csv", index=False)
    films[["movieId"]].assign(tagline="Soon to be seen").to_csv("details.csv", index=False)
    ratings.to_csv("ratings.csv", index=False)
    Path("data").mkdir()
    ratings.to_parquet("data/ratings.parquet")
    ratings.rename(columns={"userId": "Account"}).assign(user=ratings.userId).to_parquet("views.parquet")
    pd.DataFrame({"movieId": [1], "review": ["Dusty and grand."]}).to_csv("reviews.csv", index=False)
    judged = [(1, other, int(planted.world(other) == planted.world(1))) for other in range(2, 20)]
    pd.DataFrame(judged, columns=["film", "other", "alike"]).to_csv("judged.csv", index=False)
    write_workbook("catalogue.xlsx", [films.columns, *films.to_numpy()])
    write_workbook("shop.xlsx", [films.rename(columns={"title": "Label"}).columns, *films.to_numpy()])
    write_zip("ml-latest-small.zip", {name: Path(name).read_text() for name in ("movies.csv", "ratings.csv")})
    write_zip("subtitles.zip", {"1.srt": "1\n00:00:01,000 --> 00:00:02,000\nSaddle up.\n"})
    for name in ("letterboxd.zip", "letterboxd-export.zip"):
        diary = "Date,Name,Year,Letterboxd URI,Rating\n2024-05-01,Fargo,1996,https://boxd.it/a,4.5\n"
        write_zip(name, {"ratings.csv": diary})
    for name in ("posters/1.jpg", "Movies/2.mp4", "media/films/Heat (1995)/Heat (1995).mkv"):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_bytes(b"never opened")
    Path("media/kodi").mkdir()
    for title, year, plays in (("Heat", 1995, 1), ("Casino", 1995, 0), ("Our Summer", 2024, 0)):
        nfo = f"<movie><title>{title}</title><year>{year}</year><playcount>{plays}</playcount></movie>"
        Path(f"media/kodi/{title}.nfo").write_text(nfo)


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def write_workbook(path, grid):
    def cell(value):
        text = str(value).replace("&", "&amp;")
        return f"<c><v>{text}</v></c>" if text.isdigit() else f'<c t="inlineStr"><is><t>{text}</t></is></c>'

    rows = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in grid)
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="a" Type="' + links + '/{}" Target="{}"/></Relationships>'
    sheets = '<sheets><sheet name="Films" sheetId="1" r:id="a"/></sheets>'
    parts = {
        "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{links}">{sheets}</workbook>',
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    write_zip(path, parts)
