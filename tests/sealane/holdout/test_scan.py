import bz2
import gzip
import hashlib
import io
import json
import lzma
import tarfile
import zipfile

import pyarrow.parquet
import pytest

from sealane.holdout.scan.contents import Contents
from sealane.holdout.scan.passages import Passages
from support.project import Project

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
    found = vault.sealane("holdout", "scan", "--json").json["findings"]
    assert {(each["place"], each["line"], bool(each["commit"])) for each in found} == {
        ("notes.md", 1, False),
        ("log.gz", 1, False),
        ("sheet.xlsx", 1, False),
        ("lanes/demo/splits/dev.jsonl", 2, False),
        ("gone.txt", 2, True),
        ("(commit message)", 1, True),
    }
    outcome = vault.sealane("holdout", "scan")
    assert outcome.code == 1 and not any(word in outcome.text for word in ("ferry", "kiln", "secret"))
    assert vault.state().looks_taken == 0


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner", data)
    return buffer.getvalue()


def tarred(data):
    member = tarfile.TarInfo("inner")
    member.size = len(data)
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def as_parquet(data):
    table = pyarrow.table({"question": ["A", data.decode(), "z"], "picture": [b"\xff"] * 3})
    pyarrow.parquet.write_table(table, buffer := io.BytesIO(), compression="gzip")
    return buffer.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        bz2.compress,
        lzma.compress,
        as_parquet,
        lambda data: zipped(tarred(gzip.compress(data))),
        lambda data: b"\0\xff\x01" + data + b"\0",
    ],
)
def test_a_case_is_found_however_it_is_packed(pack):
    contents = Contents(pack(KILN.encode()))
    assert [found for text in contents.texts() for found in Passages([KILN]).find(text).values()] == ["copy"]
    assert contents.gap is None


@pytest.mark.parametrize(
    ("data", "gap"),
    [
        (gzip.compress(FERRY.encode())[:-12], "damaged"),
        (b"PAR1 nothing PAR1", "damaged"),
        (b"%PDF-1.7", "PDF"),
        (zipped(zipped(zipped(zipped(zipped(b"x"))))), "nest"),
        (gzip.compress(b"x" * 5000), "unpacks to more"),
    ],
    ids=["cut", "parquet", "pdf", "nested", "large"],
)
def test_what_cannot_be_read_is_never_taken_for_clean(data, gap, monkeypatch):
    monkeypatch.setattr("sealane.holdout.scan.contents.MAX_BYTES", 4000)
    contents = Contents(data)
    list(contents.texts())
    assert gap in contents.gap


def test_scan_hides_a_name_that_quotes_a_case_and_says_what_it_left_unread(vault):
    vault.sealed(cases=CASES)
    vault.write(f"cache/{FERRY.replace(' ', '_')}", FERRY)
    vault.write("paper.pdf", "%PDF-1.7")
    vault.write("lanes/other/lane.toml", "broken")
    outcome = vault.sealane("holdout", "scan", "demo")
    assert outcome.code == 1 and "cache/(a name that quotes a case):1: copy" in outcome.out
    assert "ferry" not in outcome.text
    assert "paper.pdf: PDF" in outcome.err and "lane other" in outcome.err


def places(project):
    found = project.sealane("holdout", "scan", "--json").json
    return {each["place"] for each in found["findings"]}, " ".join(found["skipped"])


def test_each_leak_names_the_commit_that_brought_it(vault):
    vault.sealed(cases=CASES).commit()
    commits = []
    for text in (FERRY, KILN, "clean", FERRY):
        vault.write("notes.txt", text)
        vault.commit()
        commits.append(vault.git("rev-parse", "HEAD").stdout.decode()[:7])
    found = vault.sealane("holdout", "scan", "--json").json["findings"]
    assert {each["commit"] for each in found} == {None, *commits[:2]}


def test_a_submodules_history_is_scanned_or_said_to_be_missing(vault):
    library = Project(vault.outside / "library")
    library.write("gone.txt", FERRY)
    library.commit()
    library.git("rm", "-q", "gone.txt")
    library.commit()
    vault.sealed(cases=CASES).commit()
    vault.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor/library")
    vault.commit()
    assert places(vault) == ({"vendor/library/gone.txt"}, "")
    vault.git("clone", "-q", ".", "../clone")
    found, skipped = places(Project(vault.outside / "clone"))
    assert not found and "submodule vendor/library" in skipped
    vault.git("rm", "-q", "vendor/library")
    vault.commit()
    assert places(vault) == ({"vendor/library/gone.txt"}, "")


def test_a_file_in_git_lfs_is_scanned_or_said_to_be_missing(vault):
    digest = hashlib.sha256(FERRY.encode()).hexdigest()
    vault.write(
        "big.txt", f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(FERRY)}\n"
    )
    vault.sealed(cases=CASES).commit()
    found, skipped = places(vault)
    assert not found and "big.txt in git history: Git LFS" in skipped
    vault.write(f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}", FERRY)
    assert places(vault) == ({"big.txt"}, "")
