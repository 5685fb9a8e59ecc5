import _thread
import gzip
import json
import signal
import threading
import zipfile
from datetime import datetime

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matinee.data.errors import MatineeError
from matinee.sources.tables import dates
from matinee.sources.tables.pairs import read_pairs, read_picks
from matinee.sources.tables.reader import opened

CLEAN = 'Title,Year\nAmélie,2001\nNA,2005\n"Me, Myself & Irene",2000\n1917,2019\n'
ROWS = [
    {"title": title, "year": year}
    for title, year in [("Amélie", "2001"), ("NA", "2005"), ("Me, Myself & Irene", "2000"), ("1917", "2019")]
]


def rows_of(source):
    with opened([source]) as (table,):
        rows = zip(*table.cells(table.columns), strict=True)
        return [dict(zip(table.columns, row, strict=True)) for row in rows if any(row)]


def saved(folder, name, content):
    (path := folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("it's [a] {x}.csv", CLEAN),
        ("bom.csv", CLEAN.encode("utf-8-sig")),
        ("windows.csv", CLEAN.replace("\n", "\r\n").encode("cp1252")),
        ("unicode.txt", CLEAN.replace(",2", "\t2").replace(",Y", "\tY").encode("utf-16")),
        ("semicolons.csv", CLEAN.replace(",2", ";2").replace(",Year", "; YEAR ")),
        ("titled.csv", "My films, 2024\n\n" + CLEAN.replace("NA,", ",\n\nNA,")),
        ("pasted.csv", f"```csv\n{CLEAN}```\n"),
        ("pasted.json", f"```json\n{json.dumps(ROWS)}\n```"),
        ("packed.csv.gz", gzip.compress(CLEAN.encode())),
        ("list.json", json.dumps(ROWS)),
        ("wrapped.json", json.dumps({"count": 4, "films": ROWS})),
        ("lines.jsonl", "\n".join(map(json.dumps, ROWS))),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name, content):
    assert rows_of(saved(tmp_path, name, content)) == ROWS


def test_frames_and_parquet(tmp_path):
    frame = pd.DataFrame(ROWS).astype({"year": float})
    frame.to_parquet(tmp_path / "films.parquet")
    for source in (frame, frame.set_index("title"), pl.DataFrame(ROWS), tmp_path / "films.parquet"):
        assert rows_of(source) == ROWS


def test_a_workbook(tmp_path):
    def cell(value):
        text = value.replace("&", "&amp;")
        return f"<c><v>{text}</v></c>" if value.isdigit() else f'<c t="inlineStr"><is><t>{text}</t></is></c>'

    grid = [["My films"], ["Title", "Year"], *(row.values() for row in ROWS)]
    cells = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in grid)
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    with zipfile.ZipFile(tmp_path / "films.xlsx", "w") as book:
        link = '<Relationships><Relationship Id="a" Type="' + links + '/{}" Target="{}"/></Relationships>'
        book.writestr("_rels/.rels", link.format("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", link.format("worksheet", "worksheets/sheet1.xml"))
        sheets = '<sheets><sheet name="Films" sheetId="1" r:id="a"/></sheets>'
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{links}">{sheets}</workbook>')
        book.writestr("xl/worksheets/sheet1.xml", f"<worksheet><sheetData>{cells}</sheetData></worksheet>")
    assert rows_of(tmp_path / "films.xlsx") == ROWS


def test_an_archive_keeps_its_paths_and_stays_in_its_place(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name in ("likes/films.csv", "../escaped.csv", "__MACOSX/films.csv", "README.txt", "poster.jpg"):
            archive.writestr(name, CLEAN)
    with opened([tmp_path / "export.zip"]) as tables:
        assert [table.path for table in tables] == ["likes/films.csv"]


def test_broken_rows_are_located(tmp_path):
    path = saved(tmp_path, "films.csv", "Films\ntitle,year\nHeat,1995\nAlien,1979,x,y\nJaws\nUp,2009\n")
    with opened([path]) as (table,):
        assert table.cells(["title"]) == [["Heat", "Jaws", "Up"]]
        assert table.broken() == [4]


def test_ids_that_a_data_frame_wrote_as_floats(tmp_path):
    for text in ("a,b\n1.0,20.0\n3.0,4.0\n", "1.0,20.0\n3.0,4.0\n"):
        assert read_pairs(saved(tmp_path, "pairs.csv", text), str.isdecimal, []) == [("1", "20"), ("3", "4")]
    assert read_picks(saved(tmp_path, "picks.csv", "user,rank,id\n7.0,1.0,20.0\n"), []) == [("7", 1, "20")]


def test_json_rows_count_from_one(tmp_path):
    with opened([saved(tmp_path, "films.ndjson", "\n".join(map(json.dumps, ROWS)))]) as (table,):
        assert table.row_numbers([0, 3]) == [1, 4]


def test_ctrl_c_in_a_query_is_ctrl_c(tmp_path, request):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    with pytest.raises(KeyboardInterrupt), opened([saved(tmp_path, "films.csv", CLEAN)]) as (table,):
        threading.Timer(0.1, _thread.interrupt_main).start()
        table.query("SELECT sum(hash(range)) FROM range(400000000)")


def test_an_open_quote_does_not_swallow_rows(tmp_path):
    with opened([saved(tmp_path, "films.csv", 'title,year\nHeat,1995\n"Alien,1979\nUp,2009\n')]) as (table,):
        assert table.cells(["title"]) == [["Heat", '"Alien', "Up"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("poster.png", b"\x89PNG\r\n\x1a\n\0\0\0\r", "Expected a table"),
        ("page.csv", "<!doctype html><p>Sign in", "Expected a table"),
        ("empty.csv", "", "is empty"),
        ("cut.zip", b"PK\3\4 and no more", "Cannot read cut.zip"),
        ("cut.csv.gz", gzip.compress(CLEAN.encode())[:-12], "Cannot read cut.csv.gz"),
        ("cut.parquet", b"PAR1 and no more", "Cannot read cut.parquet"),
        ("cut.json", '[{"title": "Heat"', "not valid JSON"),
        ("long.csv", "title,year\n" + "x" * 3_000_000 + ",1995\nHeat,1995\n", "limit of 2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_the_wrong_file_gets_a_message(tmp_path, name, content, message):
    with pytest.raises(MatineeError, match=message), opened([saved(tmp_path, name, content)]) as (table,):
        table.cells(table.columns)
        table.broken()


def test_a_file_that_unpacks_too_far_is_refused(tmp_path):
    with pytest.raises(MatineeError, match="times its size"):
        rows_of(saved(tmp_path, "large.csv.gz", gzip.compress(b"\n" * 70_000_000, 1)))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.datetimes(datetime(1971, 1, 1), datetime(2060, 1, 1)).map(lambda t: t.replace(microsecond=0))))
def test_every_spelling_of_a_date_gives_the_same_time(times):
    times.append(datetime(2000, 1, 31))  # it shows which of day and month comes first
    expected = [int(pd.Timestamp(time).timestamp()) for time in times]
    numeric = ("%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p")
    for spelling in (*numeric, "%b %d, %Y %H:%M:%S", "%a %b %d %H:%M:%S %Y"):
        assert dates.seconds([time.strftime(spelling) for time in times], "file") == expected


def test_the_column_settles_day_and_month():
    assert dates.seconds(["01/02/2024", "13/02/2024"], "file")[0] == dates.seconds(["2024-02-01"], "file")[0]
    with pytest.raises(MatineeError, match="01/02/2024 could be day/month or month/day"):
        dates.seconds(["01/02/2024"], "file")
    with pytest.raises(MatineeError, match="mixes dates"):
        dates.seconds(["13/02/2024", "02/13/2024"], "file")
