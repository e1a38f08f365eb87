import json
from pathlib import Path

import pytest

from serving.claims import catalogue
from serving.claims.authority import decide_claim
from serving.claims.corpus import read_corpus
from serving.data_files import DataError

SAMPLE = Path(__file__).parents[2] / "formats" / "v1" / "claim_corpus.json"


def edited(tmp_path, edit):
    fields = json.loads(SAMPLE.read_text())
    edit(fields)
    path = tmp_path / "corpus.json"
    path.write_text(json.dumps(fields))
    return read_corpus(path)


def test_the_stored_format_opens_and_roots_are_followed():
    corpus = read_corpus(SAMPLE)
    assert corpus.root_of["trade_circular"] == "assay_bench"
    assert corpus.content_hashes["f01"] == "8487ab223c12a9c2c2239c3d7561bd9cabe2028d7b8ea7f7b32a921394ccf4c9"


def test_the_digest_follows_the_content_and_not_the_spelling(tmp_path):
    path = tmp_path / "windows.json"
    path.write_bytes(SAMPLE.read_text().replace("\n", "\r\n\t").encode("utf-16"))
    assert read_corpus(path).digest == read_corpus(SAMPLE).digest
    reworded = edited(tmp_path, lambda corpus: corpus["records"][0].update(text="Reworded."))
    assert reworded.digest != read_corpus(SAMPLE).digest


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda c: c.update(format=2, novelty=1), "reads only format 1"),
        (lambda c: c.pop("version"), "missing required field `version`"),
        (lambda c: c["records"][1].update(holds="false"), r"records\[1\].holds"),
        (lambda c: c["records"][1].update(negated=True), "unknown field `negated`"),
        (lambda c: c["records"][1].update(id="f01"), "2 records have the id 'f01'"),
        (lambda c: c["records"][1].update(source="rumour"), "'rumour', which is not in \"sources\""),
        (lambda c: c["records"][1].update(predicate="glows"), "'glows', which is not in \"domains\""),
        (lambda c: c["rules"][0].update(then_any={"glows": True}), "rule 'magnetism' names 'glows'"),
        (lambda c: c["rules"][0].update(if_all={}), "if_all"),
        (lambda c: c["sources"].append({"id": "Assay_Bench "}), "look alike"),
        (lambda c: c["sources"].append({"id": "assay_bench"}), "2 sources have the id"),
        (lambda c: c["records"][13].update(subject="Bell_4"), "subjects 'Bell_4' and 'bell_4' look alike"),
        (lambda c: c["sources"].append({"id": " "}), "blank id"),
        (lambda c: c["sources"][0].update(derived_from="trade_circular"), "derived from itself"),
        (lambda c: c["sources"][0].update(derived_from="rumour"), "source 'assay_bench' names 'rumour'"),
    ],
)
def test_an_unsound_corpus_is_refused(tmp_path, edit, message):
    with pytest.raises(DataError, match=rf"corpus\.json: .*{message}"):
        edited(tmp_path, edit)


def test_the_catalogue_prints_references_that_resolve(capsys):
    assert catalogue.main() == 0
    record = json.loads(capsys.readouterr().out.splitlines()[0])
    claim, reference = (
        {key: record[key] for key in keys} for keys in (("subject", "predicate"), ("id", "sha256"))
    )
    assert decide_claim({"claim": claim, "evidence": [reference]})["answer"] == "evidenced"
