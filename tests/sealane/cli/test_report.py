import subprocess

import pytest

from support.pages import Html, run

WRONG = "def decide(x):\n    return x * x\n"


def test_it_renders_a_failed_lane_without_running_it_and_exits_0(project):
    run(project.lane(WRONG))
    project.write("app.py", "raise SystemExit('this must not run')\n")
    outcome = project.sealane("report")
    assert outcome.code == 0
    assert (
        "failed" in outcome.out
        and "the latest run" in outcome.out
        and "reports/html/index.html" in outcome.out
    )
    assert "2 wrong answers" in Html(project.read("reports/html/demo.html")).text


def test_every_format_shares_the_default_folder_which_git_ignores(project):
    run(project.lane())
    for kind in ("html", "md", "junit", "csv", "parquet"):
        assert project.sealane("report", "--format", kind).code == 0
    written = {path.suffix for path in (project.root / "reports/html").glob("demo.*")}
    assert written == {".html", ".md", ".xml", ".csv", ".parquet"}
    subprocess.run(["git", "init", "-q"], cwd=project.root, check=True)
    assert b"reports" not in subprocess.check_output(["git", "status", "--porcelain"], cwd=project.root)


def test_markdown_goes_to_standard_output_alone(project):
    run(project.lane(WRONG))
    outcome = project.sealane("report", "--format", "md", "--out", "-")
    assert outcome.out.startswith("# Sealane: 1 of 1 lane did not pass") and "| dev/c3 |" in outcome.out
    assert not (project.root / "reports").exists() and not (project.root / "-").exists()


def test_a_lane_named_index_has_its_own_page_and_lanes_left_out_are_named(project):
    run(project.lane(WRONG).lane(name="index"), "index")
    assert project.sealane("report", "index", "--out", "site").code == 0
    index = Html(project.read("site/index.html"))
    assert ("a", {"href": "index.lane.html"}) in index.tags
    assert "Not in this report: demo" in index.text
    assert "How far to trust this" in project.read("site/index.lane.html")
    assert not (project.root / "site/.gitignore").exists()


def test_a_users_index_is_left_alone(project):
    project.lane().write("site/index.html", "mine")
    outcome = project.sealane("report", "--out", "site")
    assert outcome.code == 2 and "site/index.html was not written by sealane" in outcome.err
    assert [path.read_text() for path in (project.root / "site").iterdir()] == ["mine"]


@pytest.mark.parametrize("arguments", [[], ["--out", "reports/html/"]])
def test_a_link_in_place_of_the_folder_is_not_followed(project, tmp_path, arguments):
    (project.lane().root / "reports").mkdir()
    (project.root / "reports/html").symlink_to(tmp_path)
    outcome = project.sealane("report", *arguments)
    assert outcome.code == 2 and "is a link" in outcome.err
    assert not (tmp_path / "index.html").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["dmeo"], "Did you mean 'demo'?"),
        (["--out", "app.py"], "is a file"),
        (["--out", ""], "--out is empty"),
        (["--format", "parquet", "--out", "-"], "only Markdown"),
    ],
)
def test_bad_usage_is_named(project, arguments, words):
    outcome = project.lane().sealane("report", *arguments)
    assert outcome.code == 2 and words in outcome.err
