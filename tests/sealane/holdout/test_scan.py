import gzip
import json
import zipfile

import pytest

from sealane.holdout.passages import Passages

FERRY = "A ferry carries 48 cars across the strait each morning and 17 more after dusk. How many cars cross in a day?"
KILN = 'Zoë fires 9 "large" bowls in her kiln,\nthen glazes 4 of them blue. How many stay plain?'
CASES = [{"id": f"secret{n}", "input": text} for n, text in enumerate([FERRY, KILN, 777])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FERRY, "copy"),
        (FERRY.upper().replace(" ", "  "), "copy"),
        ("# " + FERRY.replace("morning ", "morning\n# "), "copy"),
        (json.dumps({"q": KILN}), "copy"),
        (f"assert solve({KILN!r}) == 5", "copy"),
        (FERRY.replace("48", "52").replace("17", "3"), "near copy"),
        (FERRY.replace("ferry", "barge").replace("each", "every single"), "near copy"),
        (KILN.replace("Zoë", "Ines").replace("9", "12"), "near copy"),
        ("A lorry takes 48 sheep to market. How many cars cross in a day?", None),
        ("port = 777", None),
    ],
)
def test_passages(text, expected):
    found = Passages([FERRY, KILN, 777]).find(f"An unrelated first line.\n\n{text}\nAnd a last one.")
    assert found == ({3: expected} if expected else {})


def test_a_shared_template_is_no_leak():
    template = "Please work out what you get when you add {} to {} and say the total."
    passages = Passages([template.format(n, n + 500) for n in range(100, 140)])
    assert passages.find(template.format(3, 4)) == {}
    assert passages.find(template.format(101, 601)) == {1: "copy"}


def test_a_string_inside_an_input_is_found_and_a_shared_prompt_is_not():
    prompt = "You are a careful assistant who answers with one number only."
    passages = Passages([{"system": prompt, "question": question} for question in (FERRY, KILN)])
    assert passages.find(prompt) == {} and passages.find(FERRY) == {1: "copy"}


def test_scan_names_each_place_and_no_text(vault):
    vault.sealed(cases=CASES).commit()
    assert "0 leaks" in vault.ok("holdout", "scan").out
    vault.write("gone.txt", f"\n{FERRY}")
    vault.commit(f"Handle this: {KILN}")
    (vault.root / "gone.txt").unlink()
    vault.commit()
    vault.write("notes.md", FERRY.replace("48", "50").encode("utf-16"))
    vault.write("log.gz", gzip.compress(KILN.encode()))
    with zipfile.ZipFile(vault.root / "sheet.xlsx", "w", zipfile.ZIP_DEFLATED) as sheet:
        sheet.writestr("strings.xml", f"<si><t>{FERRY}</t></si>")
    vault.split([{"id": "a", "input": 1}, {"id": "b", "input": 777}])
    found = vault.do("holdout", "scan", "--json").json["findings"]
    assert {(each["place"], each["line"], bool(each["commit"])) for each in found} == {
        ("notes.md", 1, False),
        ("log.gz", 1, False),
        ("sheet.xlsx", 1, False),
        ("lanes/demo/splits/dev.jsonl", 2, False),
        ("gone.txt", 2, True),
        ("(commit message)", 1, True),
    }
    outcome = vault.do("holdout", "scan")
    assert outcome.code == 1 and not any(word in outcome.text for word in ("ferry", "kiln", "secret"))
    assert vault.state().looks_taken == 0
