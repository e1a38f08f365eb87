import json

import pytest

from serving.curriculum.decide import decide_curriculum_question
from serving.curriculum.subjects import Curricula


@pytest.fixture
def teach(tmp_path):
    """Each row is "subject|connective|object", with a leading "!" for a negative."""

    def taught(**subjects):
        for name, rows in subjects.items():
            lines = []
            for number, row in enumerate(rows):
                edge = dict(zip(("subject", "connective", "object"), row.lstrip("!").split("|"), strict=True))
                rest = {"review_status": "reviewed", "negated": row[0] == "!", "operator_family": "modal"}
                lines.append(json.dumps({"chain_id": number, **edge, **rest}))
            (tmp_path / f"{name}.jsonl").write_text("\n".join(lines))
        curricula = Curricula(tmp_path)
        return lambda question: decide_curriculum_question(question, curricula).result.value

    return taught


@pytest.mark.parametrize(
    ("connective", "asked"),
    [
        ("causes", "cause"),
        ("cause", "causes"),
        ("carries_out", "carry out"),
        ("crosses path of", "cross_path_of"),
        ("co-exists with", "co\u2011exist with"),
        ("has", "have"),
        ("is a", "be a"),
        ("is a", "is a"),
        ("goes to", "go to"),
        ("focuses on", "focus on"),
        ("relies on", "rely on"),
        ("obeys", "obey"),
        ("directly feeds", "directly feed"),
        ("neighbour_of", "NEIGHBOUR OF"),
        ("R17", "r17"),
    ],
)
def test_any_connective_is_served_agreed_or_not(teach, connective, asked):
    ask = teach(s=[f"Red_Fox|{connective}|caf\u00e9"])
    assert ask(f"Does the red fox {asked} cafe\u0301 ?") == "entailed"
    assert ask(f"Does caf\u00e9 {asked} red_fox") == "unknown"


@pytest.mark.parametrize(
    ("connective", "asked"), [("hopes", "hop"), ("uses", "us"), ("has part", "has parts"), ("R17", "R1")]
)
def test_a_similar_word_is_another_relation(teach, connective, asked):
    assert teach(s=[f"x|{connective}|y"])(f"Does x {asked} y?") == "out_of_curriculum"


@pytest.mark.parametrize(
    ("question", "result"),
    [
        ("Does x cause y?", "entailed"),
        ("Does x cause z?", "unknown"),
        ("Does y cause x?", "unknown"),
        ("Does x cause x?", "unknown"),
        ("Does z cause z?", "entailed"),
        ("Does x reveal y?", "unknown"),
        ("Does x require y?", "out_of_curriculum"),
        ("Does z cause x?", "refuted"),
        ("Does z reveal x?", "unknown"),
        ("Does w cause x?", "contradictory_curriculum"),
        ("Does x cause q?", "untaught_vocabulary"),
        ("Does x cause big y?", "untaught_vocabulary"),
        ("Does x not cause y?", "question_shape_out_of_band"),
        ("Does x cause?", "question_shape_out_of_band"),
        ("Will x cause y?", "question_shape_out_of_band"),
        pytest.param("Does " + "x " * 201, "question_shape_out_of_band", id="long"),
        ("", "question_shape_out_of_band"),
        (["Does x cause y?"], "question_shape_out_of_band"),
    ],
)
def test_only_the_edge_itself_decides(teach, question, result):
    ask = teach(s=["x|causes|y", "y|causes|z", "z|causes|z", "!z|causes|x", "w|causes|x", "!w|cause|x"])
    assert ask(question) == result


def test_terms_may_contain_relations_and_other_terms(teach):
    ask = teach(s=["due process|process of|law", "law|causes|cause of action", "due|causes|action"])
    assert ask("Does due process process of law?") == "entailed"
    assert ask("Does law cause cause of action?") == "entailed"
    assert ask("Does law cause action?") == "unknown"


def test_two_cuts_are_ambiguous_even_when_only_one_is_taught(teach):
    ask = teach(s=["river|banks on|town", "river banks|on|map"])
    assert ask("Does river banks on town?") == "ambiguous_reading"


def test_a_taught_article_is_part_of_the_term(teach):
    ask = teach(s=["the crown|owns|land", "!crown|owns|land"])
    assert [ask(f"Does {term} own land?") for term in ("the crown", "a crown")] == ["entailed", "refuted"]


def test_a_question_goes_to_the_one_subject_that_holds_both_terms(teach):
    ask = teach(one=["x|causes|y", "x|causes|p"], two=["x|eats|y", "x|eats|q"])
    assert ask("Does x cause y?") == "ambiguous_reading"
    assert ask("Does x cause p?") == "entailed"
    assert ask("Does x eat p?") == "out_of_curriculum"
    assert ask("Does p cause q?") == "untaught_vocabulary"


def test_a_deep_chain_compiles_only_the_edge_asked(teach):
    ask = teach(s=[f"n{step}|causes|n{step + 1}" for step in range(5000)])
    assert [ask("Does n4999 cause n5000?"), ask("Does n0 cause n5000?")] == ["entailed", "unknown"]
