import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sealane.base.errors import InputError
from sealane.tables.decoding import utf8_text
from sealane.tables.table import Table

SAVED = {
    "cp1250": "Czy mogę zwrócić towar po 30 dniach?,nie\nIle kosztuje przesyłka do Łodzi?,12 zł"
    "\nCzy płatność kartą jest możliwa?,tak",
    "cp1254": "Siparişim nerede?,yolda\nKargo ücreti ne kadar?,on beş lira\nÜrünü değiştirebilir miyim?,hayır",
    "cp1252": "Où est ma commande ?,expédiée\nIt costs £5 – is that right?,“yes”",
    "cp1251": "Где мой заказ?,в пути\nСколько стоит доставка?,сто рублей",
    "cp1253": "Πού είναι η παραγγελία μου;,στο δρόμο\nΠόσο κοστίζει η αποστολή;,πέντε ευρώ",
    "cp932": "注文はどこですか,配送中です\n送料はいくらですか,無料です",
    "utf-16": "Café?,thé",
}
LOOKALIKES = [
    "~{ab~}",
    "+ADw-",
    "\x1b$B",
    "GIF89a",
    '<meta charset="cp1251">',
    "# coding: cp932\n",
    "Ã©",
    "\\~",
]


@pytest.mark.parametrize("encoding", SAVED)
def test_another_encoding_is_read_and_its_first_foreign_line_is_shown(encoding):
    text, table = f"question,answer\n{SAVED[encoding]}\n", Table("a.csv")
    assert utf8_text(text.encode(encoding), None, table).decode() == text
    assert encoding in table.notes[0] and f'line 2 says "{text.splitlines()[1]}"' in table.notes[0]


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("cp1254", "İade edebilir miyim?,hayır\r\nEn büyük şehir?,İstanbul"),
        ("cp1250", "Która godzina?,piąta\r\nKolor?,żółty"),
    ],
)
def test_two_rows_are_enough_for_these(encoding, rows):
    text = f"question,answer\r\n{rows}\r\n"
    assert utf8_text(text.encode(encoding), None, Table("a.csv")).decode() == text


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")) | st.sampled_from(LOOKALIKES)
    )
)
@example(["a" * 300_000, "é"])
def test_valid_utf8_always_reads_as_utf8(parts):
    data, table = ("".join(parts) + "\n").encode(), Table("a.csv")
    assert utf8_text(data, None, table) == data and not table.notes


def test_a_foreign_line_far_into_the_file_is_shown():
    data, table = ("plain,row\n" * 30_000 + "Où est le café ?,là\n").encode("cp1252"), Table("a.csv")
    last = utf8_text(data, None, table).decode().splitlines()[-1]
    assert f'line 30001 says "{last}"' in table.notes[0]


def test_a_named_encoding_overrides_and_must_fit():
    assert utf8_text("±½°²".encode("cp1252"), "cp1252", Table("a.csv")).decode() == "±½°²"
    with pytest.raises(InputError, match=r"a.csv:2: this is not utf-8"):
        utf8_text("a\né".encode("cp1252"), "utf-8", Table("a.csv"))
    with pytest.raises(InputError, match="no text encoding"):
        utf8_text(b"a", "klingon", Table("a.csv"))
