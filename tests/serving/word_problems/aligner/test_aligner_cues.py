"""Cue patterns match as regular expressions do."""

import pytest

from serving.word_problems.aligner.tagging import sentences_of

SENTENCE = sentences_of("Uma has 3 red pens and a mug")[0]


@pytest.mark.parametrize(
    "pattern",
    [
        "has @bare",
        "~pen and",
        "has only? @bare",
        "has (at least)* @bare",
        "has (at least){0,2} @bare",
        "<count: two>? red",
        "!(blue) _ pens",
        "pens &(and a)",
        "cups|mug $",
        "(cups|(blue pens|red pens)) and",
        "(cups|_) mug",
        "^ _+? red",
        "(blue cups|tall?) mug",
        "blue @label cups|@bare red",
        "pens !(blue cups) and",
    ],
)
def test_a_pattern_that_fits_is_found(pattern):
    assert SENTENCE.find(pattern)
    assert list(SENTENCE.find_all(pattern))


@pytest.mark.parametrize(
    "pattern", ["has only @bare", "cups|plates", "pens red", "red &(mug)", "!(red) _ pens"]
)
def test_a_pattern_that_does_not_fit_is_not_found(pattern):
    assert SENTENCE.find(pattern) is None
    assert SENTENCE.without(pattern) == SENTENCE


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("has <it: _+> @label", "# red pens and a"),
        ("has <it: _+?> @label", "#"),
        ("<it: @label{1,2}> and", "red pens"),
        ("<it: cups>|and <it: a mug>", "a mug"),
        ("has &(<it: @bare red>)", "# red"),
        ("(<it: red> mug|red) pens", ""),
    ],
)
def test_a_capture_holds_what_the_preferred_match_took(pattern, words):
    assert " ".join(token.word for token in SENTENCE.find(pattern)["it"]) == words


def test_nested_repeats_do_not_take_exponential_time():
    assert sentences_of("mug " + "the " * 250)[0].find("((the|@det _?)*)* _ mug") is None
