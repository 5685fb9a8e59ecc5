"""Past a limit, a file is refused before it fills the memory or the disk."""

import bz2
import gzip
import lzma
import tempfile
import tracemalloc
import zipfile
from dataclasses import replace

import duckdb
import pytest

from matinee.data.errors import MatineeError
from matinee.sources import histories
from matinee.sources.histories import read_history, read_list
from matinee.sources.tables import limits, reader
from matinee.sources.tables.limits import MB, LimitError

REPETITIVE = b"Title,Rating\n" + b"Heat,4\n" * (MB // 7)
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("packing", PACKERS)
@pytest.mark.parametrize("nested", [False, True])
def test_a_bomb_is_refused_in_little_memory_and_space(tmp_path, monkeypatch, packing, nested):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 4 * MB)
    monkeypatch.setattr(reader.Reader, "new_path", lambda self: pytest.fail("It was unpacked to the disk."))
    path = tmp_path / f"big.csv.{packing}"
    path.write_bytes(PACKERS[packing](REPETITIVE) * 200)
    if nested:
        path = zipped(tmp_path / "big.zip", {f"{n}.csv.{packing}": path.read_bytes() for n in range(3)})
    tracemalloc.start()
    with pytest.raises(LimitError, match="times its size"):
        read_history(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * MB


def test_a_zip_that_python_cannot_unpack_by_degrees_is_refused(tmp_path):
    with pytest.raises(LimitError, match="ordinary zip"):
        read_history(zipped(tmp_path / "odd.zip", {"a.csv": REPETITIVE}, zipfile.ZIP_BZIP2))


def excel(path, far_cell):
    link = '<Relationships><Relationship Id="a" Type="' + LINKS + '/{}" Target="{}"/></Relationships>'
    places = {"A1": "Title", "A2": "Heat", far_cell: "x"}
    cells = (f'<row><c r="{place}" t="inlineStr"><is><t>{text}</t></is></c></row>' for place, text in places.items())
    sheets = '<sheets><sheet name="Films" sheetId="1" r:id="a"/></sheets>'
    members = {
        "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{LINKS}">{sheets}</workbook>',
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{''.join(cells)}</sheetData></worksheet>",
    }
    return zipped(path, members)


@pytest.mark.parametrize("far_cell", ["XFD1048576", "CP1048576", "F1000000"])
def test_a_far_cell_is_refused(tmp_path, far_cell):
    with pytest.raises(LimitError, match="limit"):
        read_history(excel(tmp_path / "far.xlsx", far_cell))


def test_a_near_cell_is_not(tmp_path):
    assert read_history(excel(tmp_path / "near.xlsx", "A3")).entries[0].title == "Heat"


def test_rows_are_counted_over_all_the_tables_of_a_history(tmp_path, monkeypatch):
    monkeypatch.setattr(histories, "MAX_ROWS", 5)
    path = zipped(tmp_path / "two.zip", dict.fromkeys(("a.csv", "b.csv"), "Title\nHeat\nAlien\nJaws\n"))
    with pytest.raises(LimitError, match="limit of 5 rows"):
        read_history(path)
    assert len(read_list(path)) == 6


def test_cells_that_a_format_only_repeats_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "HISTORY", replace(limits.HISTORY, total_bytes=MB, cells=1000, lines=1000))
    duckdb.sql(f"COPY (SELECT repeat('x', 1000) AS title FROM range(5000)) TO '{tmp_path}/long.parquet'")
    (tmp_path / "empty.json").write_text(str([{}] * 2000))
    (tmp_path / "blank.txt").write_text("Heat" + "\n" * 2000)
    for name in ("long.parquet", "empty.json", "blank.txt"):
        with pytest.raises(LimitError, match="limit"):
            read_history(tmp_path / name)


@pytest.mark.parametrize(
    "content", [b"PAR1junkPAR1", b"PAR1 and no more", b"PK\3\4 and no more", b"\xd0\xcf\x11\xe0 cut"]
)
@pytest.mark.parametrize("packed", [False, True])
def test_an_error_shows_no_path(tmp_path, content, packed):
    path = tmp_path / "bad.xlsx"
    path.write_bytes(content)
    with pytest.raises(MatineeError, match=r"bad\.xlsx") as refusal:
        read_history(zipped(tmp_path / "bad.zip", {"bad.xlsx": content}) if packed else path)
    assert tempfile.gettempdir() not in str(refusal.value)
    assert str(tmp_path) not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("packing", ["", "bz2"])
def test_large_and_small_files_are_decoded_alike(tmp_path, monkeypatch, encoding, packing):
    text = "user,title\r\n" + "ann,Heat\r\n" * 120_000 + "bo,Amélie\r\n"
    path = tmp_path / f"log.csv.{packing}".rstrip(".")
    path.write_bytes(PACKERS.get(packing, bytes)(text.encode(encoding)))
    for streamed_from in (0, reader.STREAMED):
        monkeypatch.setattr(reader, "STREAMED", streamed_from)
        with reader.opened([path]) as (table,):
            assert table.query(f"SELECT DISTINCT title FROM {table.view} ORDER BY 1") == [("Amélie",), ("Heat",)]
