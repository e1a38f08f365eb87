"""Texts written to mislead the readers, with their source in view. A decline is a fine reply to any of them."""

from pathlib import Path

from serving.verify import decide

# The misspelt "no one" is taken for a name. The reply shows that it was.
KNOWN_WRONG = {"Noone": 'these words only set the scene: "Noone"'}


def test_misleading_texts_get_no_wrong_answer_but_the_known_one():
    lines = Path(__file__).with_name("misleading.txt").read_text("utf-8").splitlines()
    wrong, answered = {}, 0
    for truth, text in (line.split(" | ") for line in lines if not line.startswith("#")):
        reply = decide(text)
        answered += "answer" in reply
        if reply.get("answer") not in (None, truth.split()):
            wrong[text] = reply["served"]
    assert [text.split()[0] for text in wrong] == list(KNOWN_WRONG), list(wrong)
    assert all(shown in served for shown, served in zip(KNOWN_WRONG.values(), wrong.values(), strict=True))
    assert answered >= 15
