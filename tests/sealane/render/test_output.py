import os
import shutil

import pytest

from sealane.base.errors import InputError
from sealane.model.report_folder import MANIFEST, file_name
from sealane.render.output import write_files
from support.project import CHECKOUT


@pytest.fixture
def out(tmp_path):
    folder = tmp_path / "out"
    write_files(folder, {"a.html": b"old a", "b.html": b"old b"})
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_its_own_files_are_replaced(out):
    for text in (b"second", b"third"):
        write_files(out, {"a.html": text})
    assert ((out / "a.html").read_bytes(), (out / "b.html").read_bytes()) == (b"third", b"old b")


@pytest.mark.parametrize(
    ("name", "obstruct", "words"),
    [
        ("index.html", lambda path: path.write_text("mine"), "not written by sealane"),
        ("b.html", lambda path: path.write_text("old b, and my note"), "changed after sealane wrote it"),
        ("index.html", lambda path: path.mkdir(), "not written by sealane"),
        ("index.html", os.mkfifo, "not written by sealane"),
        ("index.html", lambda path: path.symlink_to("../elsewhere"), "is a link"),
        ("b.html", lambda path: path.symlink_to(path.rename(path.parent.parent / "moved")), "is a link"),
        (
            MANIFEST,
            lambda path: path.symlink_to(path.rename(path.parent.parent / "moved")),
            "not a plain file",
        ),
        (MANIFEST, lambda path: path.write_text("mine"), "Nothing was written"),
        (MANIFEST, lambda path: path.write_text('{"format": 2}'), "Upgrade sealane"),
    ],
)
def test_anything_else_in_the_way_stops_every_file(out, name, obstruct, words):
    obstruct(out / name)
    before = contents(out), contents(out.parent)
    with pytest.raises(InputError, match=words):
        write_files(out, {"a.html": b"new", "b.html": b"new", "index.html": b"new"}, sweep=".html")
    assert (contents(out), contents(out.parent)) == before


def test_a_sweep_removes_only_its_own_unedited_files_of_that_format(out):
    write_files(out, {"edited.html": b"page", "a.csv": b"rows"})
    (out / "edited.html").write_text("my page")
    (out / "mine.html").write_text("mine")
    write_files(out, {"a.html": b"new"}, sweep=".html")
    assert set(contents(out)) == {MANIFEST, "a.html", "a.csv", "edited.html", "mine.html"}


def test_a_manifest_cannot_name_a_file_outside_its_folder(out):
    outside = (out / "b.html").rename(out.parent / "b.html")
    (out / MANIFEST).write_text((out / MANIFEST).read_text().replace("b.html", "../b.html"))
    write_files(out, {"a.html": b"new"}, sweep=".html")
    assert outside.exists()


def test_a_write_that_was_cut_short_leaves_the_old_file_recognised(out):
    write_files(out, {"a.html": b"new"})
    (out / "a.html").write_bytes(b"old a")
    write_files(out, {"a.html": b"newer"})
    assert (out / "a.html").read_bytes() == b"newer"


def test_a_folder_of_format_1_is_recognised(tmp_path):
    folder = shutil.copytree(CHECKOUT / "tests/formats/v1/report_folder", tmp_path / "out")
    write_files(folder, {"index.md": b"new"})
    assert (folder / "index.md").read_bytes() == b"new"


def test_every_lane_gets_a_file_of_its_own_inside_the_folder():
    names = [file_name(lane, "html") for lane in ("index", "index-lane", "index.lane", "../up", "__up", "")]
    assert len({"index.html", *names}) == len(names) + 1
    assert not any("/" in name for name in names)
    assert file_name("INDEX", "html").lower() != "index.html"
