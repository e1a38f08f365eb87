import datetime
import decimal
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sealane.base.errors import InputError
from sealane.tables import table, workbook
from sealane.tables.read import read_table
from sealane.tables.table import Layout

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def xlsx(tmp_path):
    def save(*rows, formats=None, **sheets):
        book = openpyxl.Workbook()
        for title, content in {"Sheet": rows, **sheets}.items():
            sheet = book[title] if title in book else book.create_sheet(title)
            for row in content:
                sheet.append(row)
        for cell, number_format in (formats or {}).items():
            book.active[cell].number_format = number_format
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


@pytest.fixture
def parquet(tmp_path):
    def save(**columns):
        pq.write_table(pa.table(columns), tmp_path / "a.parquet", compression="zstd", store_schema=False)
        return tmp_path / "a.parquet"

    return save


def edit_sheet(path, old, new, part=SHEET):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[part]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (parts | {part: parts[part].replace(old, new, 1)}).items():
            archive.writestr(name, data)
    return path


CELLS = [
    (42, "General", "42"),
    (42.0, "General", "42"),
    (0.1 + 0.2, "General", "0.3"),
    (0.00001, "General", "0.00001"),
    (1e20, "General", "100000000000000000000"),
    ("007", "@", "007"),
    ("12345678901234567890", "General", "12345678901234567890"),
    (7, "000", "007"),
    (5551234, "000\\-0000", "555-1234"),
    (-1.1, "0.00", "-1.10"),
    (1.2345, "0.00", "1.2345"),
    (1234.5, '"$"#,##0.00', "1234.50"),
    (0.07, "0%", "7%"),
    (0.125, "0.00%", "12.50%"),
    (5, '0"%"', "5"),
    (True, "General", "TRUE"),
    (datetime.date(2024, 1, 2), "dd/mm/yyyy", "2024-01-02"),
    (datetime.datetime(2024, 1, 2, 3, 4), "yyyy-mm-dd hh:mm", "2024-01-02 03:04:00"),
    (datetime.time(9, 30), "hh:mm", "09:30:00"),
    (datetime.timedelta(hours=30, seconds=5), "[h]:mm:ss", "30:00:05"),
    ("one_x000D_\ntwo", "General", "one\r\ntwo"),
]


def test_a_cell_reads_as_it_shows_with_no_digit_lost(xlsx):
    formats = {f"A{row}": cell[1] for row, cell in enumerate(CELLS, 2)}
    path = xlsx(["gold"], *([cell[0]] for cell in CELLS), formats=formats)
    assert [row["gold"] for row in read_table(path).rows] == [cell[2] for cell in CELLS]


def test_a_title_and_margins_are_passed_over(xlsx):
    found = read_table(xlsx(["Cases"], [], [None, "Input", "Gold"], [None, "a", 1], [], [None, "b"]))
    assert (found.rows, found.lines) == ([{"Input": "a", "Gold": "1"}, {"Input": "b"}], [4, 6])


@pytest.mark.parametrize(
    ("value", "message"),
    [("=1+1", "no saved result"), ("#DIV/0!", "holds the error"), (12345678901234567890, "rounds")],
)
def test_a_cell_with_no_faithful_text_is_refused_unless_dropped(xlsx, value, message):
    path = xlsx(["input", "gold"], ["a", value])
    with pytest.raises(InputError, match=f'a.xlsx, row 2: "gold" .*{message}'):
        read_table(path)
    assert read_table(path, Layout(drop=("gold",))).rows == [{"input": "a"}]


def test_a_formula_gives_its_saved_result_unless_the_workbook_asks_to_be_recalculated(xlsx):
    path = edit_sheet(xlsx(["input", "gold"], ["a", "=1+1"]), b"<v />", b"<v>2</v>")
    with pytest.raises(InputError, match=r"row 2: .*asks to be recalculated. Open the file"):
        read_table(path)
    edit_sheet(path, b' fullCalcOnLoad="1"', b"", "xl/workbook.xml")
    assert read_table(path).rows == [{"input": "a", "gold": "2"}]


def test_a_size_declared_too_small_hides_no_row(xlsx):
    path = edit_sheet(xlsx(["input", "gold"], ["a", 1], ["b", 2]), b'ref="A1:B3"', b'ref="A1:A2"')
    assert read_table(path).rows[-1] == {"input": "b", "gold": "2"}


def test_the_only_sheet_with_cases_is_chosen_and_two_need_a_flag(xlsx):
    found = read_table(xlsx(["Read me"], Cases=[["input"], ["a"]]))
    assert found.rows == [{"input": "a"}] and '"Cases"' in found.notes[0]
    path = xlsx(["input"], ["a"], More=[["input"], ["b"]])
    with pytest.raises(InputError, match=r'"Sheet", "More".*--sheet'):
        read_table(path)
    assert [read_table(path, Layout(sheet=name)).rows for name in ("more", "2")] == [[{"input": "b"}]] * 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"<sheetData>", b"<sheetData>" + b" " * 20 * 2**20, "expands to 20 MiB"),
        (b"<worksheet", b'<!DOCTYPE w [<!ENTITY a "b">]><worksheet', "XML entities"),
        (b'<row r="2">', b'<row r="999999999">', "limit of 50 rows"),
        (b"</sheetData>", b"", "not a readable xlsx"),
    ],
    ids=["zip", "entities", "rows", "damaged"],
)
def test_a_workbook_that_expands_hugely_or_is_damaged_is_refused(xlsx, monkeypatch, old, new, message):
    monkeypatch.setattr(workbook, "MAX_SHEET_ROWS", 50)
    with pytest.raises(InputError, match=message):
        read_table(edit_sheet(xlsx(["input"], ["a"]), old, new))


def test_parquet_values_keep_their_types(parquet):
    path = parquet(
        input=["007", "b"],
        whole=[2**62 + 1, None],
        price=[decimal.Decimal("1.10"), None],
        ratio=pa.array([0.1, float("nan")], pa.float32()),
        day=[datetime.date(2024, 1, 2), None],
        nested=[{"items": [decimal.Decimal("2.50")]}, None],
        pairs=pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int8())),
    )
    first = {"input": "007", "whole": 2**62 + 1, "price": "1.10", "ratio": 0.1, "day": "2024-01-02"}
    assert read_table(path).rows == [
        first | {"nested": {"items": ["2.50"]}, "pairs": {"k": 1}},
        {"input": "b"},
    ]


@pytest.mark.parametrize("value", [b"\xff", float("inf")])
def test_what_json_cannot_hold_is_refused_unless_dropped(parquet, value):
    path = parquet(input=["a"], other=[value])
    with pytest.raises(InputError, match=r'row 1: "other" .*--drop'):
        read_table(path)
    assert read_table(path, Layout(drop=("other",))).rows == [{"input": "a"}]


@pytest.mark.parametrize("nested", [False, True])
def test_a_small_parquet_file_that_repeats_a_long_string_is_refused(parquet, nested):
    column = pa.DictionaryArray.from_arrays(pa.array([0] * 5000), ["x" * 500_000])
    path = parquet(input=pa.ListArray.from_arrays([0, 5000], column) if nested else column)
    assert path.stat().st_size < 10_000
    with pytest.raises(InputError, match="expands to more than"):
        read_table(path)


def test_parquet_with_too_many_rows_or_damage_is_refused(parquet):
    path = parquet(input=pa.nulls(10_000_001))
    with pytest.raises(InputError, match="limit of 10,000,000 rows"):
        read_table(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="not a readable Parquet"):
        read_table(path)


def test_empty_cells_far_to_the_right_count_as_expansion(xlsx, monkeypatch):
    rows = [["input", "note", "gold"], *([f"q{number}", None, "a"] for number in range(100))]
    path = xlsx(*rows, formats={f"XFD{row}": "0" for row in range(1, 100)})
    assert read_table(path).rows[0] == {"input": "q0", "gold": "a"}
    monkeypatch.setattr(table, "_ALWAYS_ALLOWED_BYTES", 0)
    with pytest.raises(InputError, match="cells, empty ones included"):
        read_table(path)


def test_damage_that_would_abort_pyarrow_is_a_clear_error(tmp_path):
    path = tmp_path / "cases.parquet"
    pq.write_table(pa.table({"input": ["a", "b"], "gold": ["x", None]}), path)
    optional, required = b"%\x02\x18\x05input", b"%\x00\x18\x05input"
    path.write_bytes(path.read_bytes().replace(optional, required))
    with pytest.raises(InputError, match="description of its columns is damaged"):
        read_table(path)
