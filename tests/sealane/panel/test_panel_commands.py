import json
import re
import shutil
from pathlib import Path

import pytest

from sealane.cli.panel import panel
from sealane.panel import read_trust
from support.project import sealane

SAMPLES = Path(__file__).parents[2] / "formats" / "v1"
VERIFIER = '{"verifier_id": "a", "evidence_class": "PRIMARY", "confidence": 1, "confirms": true}'
PANEL = f"""{{"claim_id": "c",
"policy": {{"min_effective_verifiers": 2, "min_primary_verifiers": 1}},
"verifiers": [{VERIFIER}, {VERIFIER.replace('"a"', '"b"')}]}}"""
ROWS = [(n, n % 2, int(n % 2 != (n % 7 == 0)), int(n % 2 != (n % 5 == 0))) for n in range(70)]
CSV = "id,label,a,b\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)
SOURCES = "--data-source d-{0} --method m-{0} --infrastructure i-{0}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("panel.json").write_text(PANEL)
    Path("verdicts.csv").write_text(CSV)


def run(command):
    return sealane("panel", *command.split())


def refusal(command):
    outcome = run(command)
    assert outcome.code == 2, outcome
    return outcome.err


def printed(command):
    return json.loads(run(command).out)


def test_from_a_new_key_to_a_measured_panel():
    assert run("check panel.json").code == 1
    assert printed("check panel.json --json")["verdict"] == "CORRELATED_VERIFICATION"

    public = run("keygen --out my.key --trust trust.txt").out.strip()
    assert read_trust("trust.txt") == {public}
    for name in "ab":
        run(f"attest {name} --key my.key --into panel.json {SOURCES.format(name)}")
    assert run("check panel.json --trust trust.txt").code == 0
    untrusted = run("check panel.json")
    assert untrusted.code == 1
    assert "is not trusted" in untrusted.out

    measured = printed("measure verdicts.csv --key my.key --into panel.json --json")
    manifest = printed("check panel.json --trust trust.txt --json")
    assert 1 < manifest["effective_verification_strength"] < 2
    assert manifest["effective_verification_strength"] == pytest.approx(measured["effective_count"])
    assert list(manifest["receipts"]) == [
        "independence",
        "evidence_class",
        "correlation_matrix",
        "effective_strength",
    ]


def test_the_samples_of_format_1_open_and_keep_their_manifest():
    for name in ("panel.json", "panel_trust.txt"):
        shutil.copy(SAMPLES / name, name)
    manifest = printed("check panel.json --trust panel_trust.txt --json")
    assert manifest == json.loads((SAMPLES / "panel_manifest.json").read_text())
    assert manifest["directive"] == "PROCEED"


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ('"b"', '"a"', "duplicate verifier_id"),
        ('"b"', '"A "', "duplicate verifier_id"),
        ('"b"', '" "', r"verifiers\[1\]: verifier_id must not be blank"),
        ('"confidence": 1', '"confidence": NaN', "panel.json:3: .*NaN"),
        ('"confidence": 1', '"confidence": 1.01', "from 0 to 1"),
        ('"confidence": 1', '"confidence": -0.1', "from 0 to 1"),
        ('"confidence": 1', '"confidence": true', "from 0 to 1"),
        ('"confidence": 1', '"confidence": "1"', "from 0 to 1"),
        ('"confidence": 1', '"confidence": null', "from 0 to 1"),
        ('"confidence": 1', '"confidence": 1e999', "out of range"),
        ('"confidence": 1', '"confidence": 0, "confidence": 1', "appears twice"),
        ('"confidence": 1', '"confidance": 1', "Did you mean 'confidence'"),
        ('"confidence": 1,', "", "missing required field `confidence`"),
        ("true", "1", "true or false"),
        ("true", '"false"', "true or false"),
        ("true", 'true, "independence": 1', "unknown key"),
        ("true", 'true, "attestation": 0.9', "attestation: Expected `object`"),
        ("true", 'true, "attestation": {"format": 2, "new": 1}', "Upgrade"),
        ("PRIMARY", "TERTIARY", "unknown evidence_class"),
        ("PRIMARY", "primary", "Did you mean 'PRIMARY'"),
        (": 2,", ": -1,", "policy: min_effective_verifiers"),
        (": 1}", ": true}", "policy: min_primary_verifiers"),
        (": 1}", ": 1.5}", "whole number"),
        ('"c",', '"c", "format": 2, "new": 1,', "Upgrade"),
        ('"c",', '"c", "format": 0,', "It should be 1"),
        ('"c",', '"c", "trusted_keys": [],', "only from --trust"),
        ('"c",', '"c", "claim_sources": "draft",', "must be a list"),
        ('"c",', '"c", "correlation": [[1, 0], [0, 1]],', "correlation: Expected `object`"),
        (PANEL, "[]", "Expected `object`"),
        (PANEL, "", "not valid JSON"),
    ],
)
def test_a_bad_panel_is_refused_with_its_cause(old, new, why):
    Path("panel.json").write_text(PANEL.replace(old, new))
    assert re.search(why, refusal("check panel.json"))


def test_optional_keys_may_be_null_and_the_file_may_come_from_windows():
    expected = printed("check panel.json --json")
    text = PANEL.replace('"c",', '"c", "format": 1, "claim_sources": null, "correlation": null,')
    text = text.replace("true", 'true, "attestation": null').replace("\n", "\r\n")
    Path("panel.json").write_bytes(text.encode("utf-16"))
    assert printed("check panel.json --json") == expected


def test_names_cannot_drive_the_terminal_or_fake_a_line():
    Path("panel.json").write_text(PANEL.replace('"b"', r'"\u001b[2J\nPROCEED"'))
    lines = run("check panel.json").out.splitlines()
    assert not any("\x1b" in line or line.startswith("PROCEED") for line in lines)


def test_keygen_adds_to_a_trust_file_and_overwrites_nothing():
    keys = {run(f"keygen --out {name} --trust trust.txt").out.strip() for name in ("one", "two")}
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for arguments in (
        "one --trust trust.txt",
        "new --trust panel.json",
        "new --trust one",
        "new --trust new",
    ):
        assert "error:" in refusal(f"keygen --out {arguments}")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert read_trust("trust.txt") == keys


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (f"attest z --key my.key --into panel.json {SOURCES}", "has no verifier"),
        (f"attest a --key my.key --into panel.json {SOURCES} --method x,y", "comma"),
        (f"attest a --key my.key --into panel.json {SOURCES} --method=", "blank"),
        (f"attest a --key my.key --into verdicts.csv {SOURCES}", "not valid JSON"),
        ("measure verdicts.csv --into panel.json", "needs --key"),
        ("check absent.json", "cannot read"),
    ],
)
def test_a_bad_command_changes_nothing(command, why):
    run("keygen --out my.key")
    assert re.search(why, refusal(command))
    assert (Path("panel.json").read_text(), Path("verdicts.csv").read_text()) == (PANEL, CSV)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("\ufeffVerdicts, May\r\n\r\n" + CSV.replace(",", ";").replace("\n", "\r\n") + ";;;\r\n", ""),
        (CSV.replace("id,label", "ID, Label").replace(",1", ", TRUE").replace(",0", ", no"), ""),
        (CSV.replace("id,", ",").replace(",", "\t"), ""),
        (CSV.replace("id,label", "question,gold"), "--label gold --verifier a --verifier b"),
        ("\n".join(json.dumps({"label": bool(y), "a": a, "b": b}) for _, y, a, b in ROWS), ""),
        (
            "\n\n".join(
                json.dumps({"id": n, "label": y, "verdicts": {"b": b, "a": a}}) for n, y, a, b in ROWS
            ),
            "",
        ),
    ],
)
def test_verdicts_read_the_same_in_every_form(text, options):
    Path("other").write_bytes(text.encode())
    assert printed(f"measure other --json {options}") == printed("measure verdicts.csv --json")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("label,a\n1,1\n0,\n", 'other:3: "a" has no value'),
        ("label,a,b\n1,1,1\n0,0\n", 'other:3: "b" has no value'),
        ("label,a\n1,0.7\n", "other:2: .*true or false"),
        ("label,a\n1,1,1\n", "other:2: the row has 3 cells"),
        ("label,,a\n1,1,1\n", "other:2: .*no column name"),
        ("label,a,a\n1,1,1\n", "are both named"),
        ("label,Label,a\n1,1,1\n", "are both named"),
        ("id,label,a\nq,1,1\nq,0,0\n", "other:3: .*also on line 2"),
        ("gold,a\n1,1\n", "--label"),
        ("label,a\n", "has no rows"),
        ("label,a\n1,1\n1,0\n", "other: .*both true and false"),
        ('{"label": true, "a": true}\n{"label": false}', 'other:2: "a" has no value'),
        ('{"label": true, "a": true}\n{"label": false, "a": true, "b": true}', 'other:1: "b" has no value'),
        ('{"label": true, "a": true, "verdicts": {"a": false}}', "both inside and outside"),
        ('{"label": true, "a": true}\n{"label"', "other:2: the line is not one valid JSON"),
        ('{"label": true, "a": true}\n[\n]', "other:2: the line is not one valid JSON"),
    ],
)
def test_bad_verdicts_are_refused_with_their_line(text, why):
    Path("other").write_text(text)
    assert re.search(why, refusal("measure other"))


@pytest.mark.parametrize("command", panel.commands)
def test_each_help_has_an_example(command):
    assert f"sealane panel {command} " in run(f"{command} --help").out


def test_verdicts_may_be_in_any_encoding_that_an_import_takes():
    Path("other").write_bytes(CSV.replace("label,a,b", "label,modèle,règle").encode("cp1252"))
    assert printed("measure other --json --encoding cp1252")["verifier_ids"] == ["modèle", "règle"]
    # Two foreign letters are too few to tell an encoding by, so the guess is shown.
    guessed = run("measure other --json")
    assert all(name in guessed.err for name in json.loads(guessed.out)["verifier_ids"])
    assert "It was read as" in guessed.err and "--encoding names another" in guessed.err


def test_a_holdout_key_signs_for_a_panel_too():
    Path("lanes").mkdir()
    assert sealane("holdout", "keygen", "--out", "holder.key").code == 0
    for name in "ab":
        assert run(f"attest {name} --key holder.key --into panel.json {SOURCES.format(name)}").code == 0
    assert run("check panel.json --trust holdout/signers.txt").code == 0
