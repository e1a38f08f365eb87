import json
import subprocess
import sys
from pathlib import Path

import pytest

from sealane.base.errors import InputError
from sealane.reliability import Probe, ReliabilityHarness, load_probes

SAMPLES = Path(__file__).parents[2] / "formats" / "v1"
PROBES = SAMPLES / "probes.jsonl"
ROW = '{"response": "4", "reference": "4", "should_pass": true}'


def sealane(folder, *arguments):
    command = [Path(sys.executable).with_name("sealane"), "verify-reliability", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["--verifier", "math", "--stage", "prod"], 0),
        (["--verifier", "contains"], 1),
        (["--verifier", "contains", "--stage", "staging"], 0),
        (["--verifier", "contains", "--stage", "live", "--protected", "live"], 1),
        (["--verifier", "math", "--min-overall", "nan"], 2),
        (["--verifier", "math", "--output", PROBES], 2),
        (["--verifier", "missing:f"], 2),
        ([], 2),
    ],
)
def test_exit_codes(tmp_path, arguments, code):
    done = sealane(tmp_path, "--probes", PROBES, *arguments)
    assert done.returncode == code and "Traceback" not in done.stderr


@pytest.mark.parametrize("name", ["mine:score", "mine.py:score"])
def test_a_blocked_verifier_from_the_current_folder_still_gets_its_reports(tmp_path, name):
    (tmp_path / "mine.py").write_text(
        "def score(response, reference):\n    print('noise')\n    return True\n"
    )
    done = sealane(
        tmp_path, "--verifier", name, "--probes", PROBES, "--output", "a.json", "--html", "a.html", "--json"
    )
    assert done.returncode == 1 and "blocked" in done.stderr
    assert json.loads(done.stdout) == json.loads((tmp_path / "a.json").read_text())
    assert "Hard failure" in (tmp_path / "a.html").read_text()


def test_a_page_shows_markup_as_text():
    probe = Probe("<script>alert(1)</script>\x1b\udcff", "4", label="<img src=x>")
    page = ReliabilityHarness().evaluate("math", [probe]).to_html()
    assert "&lt;script&gt;" in page and page.encode()
    assert not any(raw in page for raw in ("<script", "<img", "\x1b", "http:", "https:"))


def test_the_stored_report_keeps_its_fields():
    stored = json.loads((SAMPLES / "reliability_report.json").read_text())
    fresh = ReliabilityHarness().evaluate("math", load_probes(PROBES)).to_dict()
    for key in ("format", "probes_sha256", "overall", "hard_fail", "mode_scores"):
        assert fresh[key] == stored[key]
    assert stored.keys() <= fresh.keys() and stored["outcomes"][0] == fresh["outcomes"][0]


def test_a_json_list_is_read_like_json_lines(tmp_path):
    rows = [json.loads(line) for line in PROBES.read_text().splitlines()]
    (tmp_path / "list.json").write_text(json.dumps(rows, indent=1), "utf-16")
    assert load_probes(tmp_path / "list.json") == load_probes(PROBES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no probe"),
        (f"{ROW}\n{{", ":2: the line is not one valid JSON"),
        (ROW.replace("true", '"false"'), ':1: "should_pass" must be true or false'),
        (ROW.replace("should_pass", "passes"), 'no "should_pass"'),
        (ROW.replace('"reference": "4"', '"reference": null'), "not null"),
        (ROW.replace("{", '{"format": 2, '), "Upgrade"),
        (f"[{ROW}, 3]", "item 2: a probe is an object"),
        (f"[{ROW},\n", "not valid JSON: Input data was truncated"),
    ],
)
def test_a_bad_probe_file_names_its_fault(tmp_path, text, cause):
    (tmp_path / "probes").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_probes(tmp_path / "probes")
