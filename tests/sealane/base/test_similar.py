import random

from sealane.base import similar
from sealane.base.similar import near_duplicates, similarity

STORY = "A baker fills 12 trays with rolls each morning and sells all but 5 of them before noon. How many are sold?"


def sentences(count):
    rng = random.Random(3)
    return [[f"w{rng.randrange(10**6)}x" for _ in range(15)] for _ in range(count)]


def test_case_spacing_and_punctuation_make_no_difference():
    assert near_duplicates(["Is it 5?", "other", " IS  it 5"]) == [(2, 0, 1.0)]


def test_short_sums_that_differ_are_not_alike():
    assert near_duplicates(["2 + 3", "2 - 3", "3 + 2", "2 + 4", "", 2, {"a": 2}]) == []


def test_a_changed_number_and_a_script_without_spaces():
    chinese = "小明有五个苹果他吃了两个以后又买了三个请问他现在一共有几个苹果"
    found = near_duplicates([STORY, chinese, STORY.replace("12", "14"), chinese.replace("五", "六")])
    assert [match[:2] for match in found] == [(2, 0), (3, 1)]
    assert found[0].similarity == similarity(STORY, STORY.replace("12", "14")) < 1


def test_every_planted_edit_is_found_and_nothing_else():
    originals = sentences(3000)
    edited = [[*words[:7], "changed", *words[8:]] for words in originals[::30]]
    found = near_duplicates([" ".join(words) for words in originals + edited])
    assert [match[:2] for match in found] == [(3000 + n, 30 * n) for n in range(100)]


def test_one_value_has_no_duplicate():
    assert near_duplicates([STORY]) == []


def test_text_from_one_template_costs_at_most_one_comparison_each(monkeypatch):
    calls = []
    monkeypatch.setattr(similar, "similarity", lambda *pair: calls.append(pair) or similarity(*pair))
    assert len(near_duplicates([STORY.replace("12", str(n)) for n in range(2000)])) == 1999
    assert len(calls) == 1999
