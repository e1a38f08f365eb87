"""Texts written to mislead the readers, with their source in view. A decline is a fine reply to any of them."""

from pathlib import Path

from serving.verify import decide


def test_misleading_texts_get_no_wrong_answer():
    lines = Path(__file__).with_name("misleading.txt").read_text("utf-8").splitlines()
    wrong, answered = [], 0
    for truth, text in (line.split(" | ") for line in lines if not line.startswith("#")):
        reply = decide(text)
        answered += "answer" in reply
        if reply.get("answer") not in (None, truth.split()):
            wrong.append(text)
    assert not wrong
    assert answered >= 15
