import codecs
import json
import random

import pytest

from oracles import curriculum
from oracles.curriculum import derive, shortest_path

SHAPE = "question_shape_out_of_band"


def row(fact="rain|causes|mud", **fields):
    named = dict(zip(("subject", "connective", "object"), fact.split("|"), strict=True))
    return json.dumps({"chain_id": fact, **named, "review_status": "reviewed", **fields}, ensure_ascii=False)


def result(question):
    reply = derive(question)
    return reply.get("answer") or reply["decline"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(curriculum, "_CURRICULA", tmp_path)
    return tmp_path


def write(folder, *rows, name="weather"):
    (folder / f"{name}.jsonl").write_text("\n".join(rows), encoding="utf-8")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Does rain cause mud?", "entailed"),
        ("DOES the Rain causes a_mud ? \n", "entailed"),
        ("Does cafe\u0301\u2019s run\u2011off cause mud", "entailed"),
        ("Does mud cause rain?", "unknown"),
        ("Does rain reveal mud?", "unknown"),
        ("Does rain cause ruts?", "unknown"),
        ("Does rain cause dust?", "refuted"),
        ("Does wind cause dust?", "contradictory_curriculum"),
        ("Does rain cause hail?", "untaught_vocabulary"),
        ("Does rain cause mud??", "untaught_vocabulary"),
        ("Does rain cause deep mud?", "untaught_vocabulary"),
        ("Does rain require mud?", "out_of_curriculum"),
        ("Does rain not cause mud?", SHAPE),
        ("Does rain never cause mud?", SHAPE),
        ("Does rain mud?", SHAPE),
        ("Can rain cause mud?", SHAPE),
        ("Does rain " + "so " * 198 + "mud?", "out_of_curriculum"),
        ("Does rain " + "so " * 199 + "mud?", SHAPE),
        (["Does rain cause mud?"], SHAPE),
        ("Does mud cause ruts?", "ambiguous_reading"),
        ("Does mud paint ruts?", "ambiguous_reading"),
        ("Does ice turn to slush?", "ambiguous_reading"),
        ("Does fog hide the moon?", "entailed"),
    ],
)
def test_reading_and_verdict(folder, question, expected):
    write(
        folder,
        *map(row, ["rain|causes|mud", "mud|causes|ruts", "wind|causes|dust", "café's run-off|causes|mud"]),
        *map(row, ["ice|turns to|slush", "ice|turns|to slush", "fog|hides the|moon", "moon|hides|fog"]),
        row("rain|causes|dust", negated=True),
        row("wind|cause|dust", negated=True),
        row("rain|causes|hail", review_status="Reviewed"),
    )
    write(folder, row("ruts|hold|mud"), name="roads")
    write(folder, "not a row", name=".draft")
    assert result(question) == expected


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("carry out", "carries out", True),
        ("also directly cause", "also directly causes", True),
        ("have part", "has part", True),
        ("be", "is", True),
        ("quiz", "quizzes", True),
        ("focus", "focuses", True),
        ("bias", "biases", True),
        ("veto", "vetoes", True),
        ("has part", "has parts", False),
        ("play", "plaies", False),
        ("us", "uses", False),
        ("pas", "pass", False),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_agreement(folder, one, other, agree, order):
    taught, asked = (one, other)[::order]
    write(folder, row(f"x|{taught}|y"))
    assert result(f"Does x {asked} y?") == ("entailed" if agree else "out_of_curriculum")


def test_paths_use_positive_family_rows_and_at_most_eight_edges(folder):
    chain = [row(f"n{i}|{('causes', 'reveal')[i % 2]}|n{i + 1}") for i in range(9)]
    write(folder, *chain, row("n0|causes|n8", negated=True), row("n0|enables|n9"))
    assert derive("Does n0 cause n8?") == {"answer": "refuted", "trace": {"shortest_path": 8}}
    assert [shortest_path(f"Does n0 cause {term}?") for term in ("n9", "n0", "hail")] == [None] * 3


@pytest.mark.parametrize("seed", range(30))
def test_paths_match_a_plain_search(folder, seed):
    rng = random.Random(seed)
    edges = {(rng.randrange(20), rng.randrange(20)) for _ in range(20 + seed)}
    write(folder, *(row(f"n{a}|feeds|n{b}") for a, b in edges))
    for source in range(20):
        reached, distances = {source}, {}
        for length in range(1, 9):
            reached = {b for a, b in edges if a in reached}
            distances = dict.fromkeys(reached, length) | distances
        for target in range(20):
            assert shortest_path(f"Does n{source} feed n{target}?") == distances.get(target)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(folder, encoding, ending):
    text = "\ufeff" + ending.join([row("a|b|c"), " ", row("rain|causes|wet\u2028mud")])
    (folder / "weather.jsonl").write_bytes(text.encode(encoding))
    assert result("Does rain cause wet mud?") == "entailed"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "JSON object"),
        (row(chain_id="7"), "already used"),
        (row(chain_id=True), "chain_id"),
        (row(chain_id=" "), "chain_id"),
        (row(object="_", review_status="draft"), "object"),
        (row(review_status=None), "review_status"),
        (row(negated=None), "negated"),
        (row(weight=float("nan")), "NaN"),
        (row()[:-1] + ', "object": "dust"}', "repeated"),
    ],
)
def test_a_bad_line_stops_every_question(folder, line, cause):
    write(folder, row(chain_id=7), "", line)
    with pytest.raises(ValueError, match=rf"weather\.jsonl, line 3: .*{cause}"):
        derive(None)


@pytest.mark.parametrize("data", [codecs.BOM_UTF8 + b"\r\n\r\xff", "\n\n".encode("utf-16") + b"{"])
def test_undecodable_bytes_name_their_line(folder, data):
    (folder / "weather.jsonl").write_bytes(data)
    with pytest.raises(ValueError, match=r"weather\.jsonl, line 3: not valid"):
        derive("Does rain cause mud?")


def test_a_missing_folder_is_an_error(folder):
    folder.rmdir()
    with pytest.raises(ValueError, match=folder.name):
        derive("Does rain cause mud?")


def test_curricula_are_read_once(folder):
    write(folder, row())
    before = derive("Does rain cause mud?")
    write(folder, "broken")
    assert derive("Does rain cause mud?") == before
