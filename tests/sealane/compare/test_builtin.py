import pytest

from sealane.compare.table import make_comparator


@pytest.mark.parametrize(
    ("name", "answer", "gold"),
    [
        ("exact", {"a": [1, None]}, {"a": [1.0, None]}),
        ("text", "  Straße\n7 ", "STRASSE 7"),
        ("text", 42, "42"),
        ("number", "3,000", 3000),
        ("number", "1/2", 0.5),
        ("number", 0.1, "0.10"),
        ("number", ["1e3", "−2"], [1000, -2]),
        ("set", [2, [1], 2], [[1], 2]),
    ],
)
def test_matches(name, answer, gold):
    assert make_comparator(name).matches(answer, gold) is True


@pytest.mark.parametrize(
    ("name", "answer", "gold"),
    [
        ("exact", True, 1),
        ("exact", [0], [False]),
        ("exact", "42", 42),
        ("exact", [1, 2], [2, 1]),
        ("text", "x²", "x2"),
        ("number", True, 1),
        ("number", "1,5", 15),
        ("number", "0,500", 500),
        ("number", "7 or 8", 7),
        ("number", "nan", "nan"),
        ("number", "1/0", 1),
        ("number", "9e999999999", 1),
        ("number", 10**20 + 1, 1e20),
        ("number", "1e-30", 0),
        ("set", "ab", ["a", "b"]),
        ("set", [1], [True]),
    ],
)
def test_differs(name, answer, gold):
    assert not make_comparator(name).matches(answer, gold)
