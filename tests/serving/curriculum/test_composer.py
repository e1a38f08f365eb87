import pytest

from serving.curriculum.composer import curriculum_grounded_surface, is_curriculum_question
from serving.curriculum.turn import answer


@pytest.mark.parametrize("gate", [False, None, 1, "true", "false", [True]])
def test_only_true_turns_the_composer_on_and_the_verdict_is_given_anyway(gate):
    reply = answer("Does force cause acceleration?", curriculum_serving_enabled=gate)
    assert (reply["answer"], reply["trace"]["claimed"], reply.get("served")) == ("entailed", False, None)


def test_the_composer_is_off_by_default():
    assert curriculum_grounded_surface("Does force cause acceleration?") is None


@pytest.mark.parametrize("text", ["Does the build pass?", "Does anyone know the time?", "Hello", None])
def test_other_turns_pass_through(text):
    assert not is_curriculum_question(text)
    assert curriculum_grounded_surface(text, curriculum_serving_enabled=True) is None


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Does force cause acceleration?", 'Yes. The physics curriculum teaches "force causes acceleration"'),
        (
            "Does water dissolve oil?",
            'No. The chemistry curriculum teaches that "water dissolves oil" is false',
        ),
        ("Does force cause motion?", "does not settle"),
        ("Does force resemble motion?", "not that relation"),
        ("Does oxygen produce carbon dioxide?", "more than one reading"),
        ("Does a rhinovirus be a living thing?", "both teaches and denies"),
    ],
)
def test_a_claimed_turn_always_gets_an_honest_reply(question, words):
    reply = answer(question, curriculum_serving_enabled=True)
    assert reply["trace"]["claimed"]
    assert words in reply["served"]


def test_the_family_comes_from_the_connective_and_not_from_the_row():
    trace = answer("Does momentum require motion?")["trace"]
    assert (trace["family"], trace["chain_ids"]) == ("modal", ["phys-09"])
