import pytest

from sealane.base.errors import InputError
from sealane.compare.table import comparator_of
from sealane.model.lane import edited_lane_file, load_lane
from sealane.model.workspace import Workspace


def load(project):
    return load_lane(Workspace(project.root), "demo")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"contract": "min_coverag = 0.5"},
            r"lane.toml:10: unknown key 'contract.min_coverag'. Did you mean 'min_cov",
        ),
        ({"contract": "wrong = 1"}, "unknown key 'contract.wrong'"),
        ({"contract": "min_coverage = 80"}, r"lane.toml:10: contract.min_coverage: .*<= 1"),
        ({"contract": "min_coverage = nan"}, "min_coverage"),
        ({"contract": 'compare = "numbr"'}, "Did you mean 'number'"),
        ({"contract": "compare = "}, r"lane.toml:10: this is not valid TOML"),
        ({"decider_table": ""}, "exactly one of"),
        ({"decider_table": 'python = "a:b"\ncommand = ["c"]'}, "exactly one of"),
        ({"decider_table": 'python = "app.py"'}, 'Write "module:function"'),
        ({"decider_table": 'python = "a:b"\nextract = "("'}, "not a regular expression"),
        ({"decider_table": 'python = "a:b"\nconfig = {day = 2020-01-01}'}, "JSON cannot hold"),
        ({"oracle_table": 'python = "a:b"\nfields = ["gold"]'}, "must never see 'gold'"),
        ({"more": '[splits."../x"]'}, "cannot name a split"),
        ({"more": "looks = 3"}, "for sealed splits"),
    ],
)
def test_a_bad_lane_file_says_where_and_why(project, change, message):
    with pytest.raises(InputError, match=message):
        comparator_of(load(project.lane(**change)))


def test_a_newer_format_is_refused_before_its_keys_are_read(project):
    project.lane().write("lanes/demo/lane.toml", "format = 2\nnovel = 1\n")
    with pytest.raises(InputError, match=r"format 2.*Upgrade sealane"):
        load(project)


@pytest.mark.parametrize("part", ["contract.md", "lane.toml"])
def test_a_lane_that_lost_a_file_is_an_error_and_not_skipped(project, part):
    (project.lane().lane(name="other").root / "lanes/demo" / part).unlink()
    outcome = project.sealane("run")
    assert outcome.code == 2 and part in outcome.err


def test_an_edit_keeps_comments(project):
    lane = load(project.lane(contract="min_coverage = 0.5  # agreed with support"))
    project.write(
        "lanes/demo/lane.toml", edited_lane_file(lane, ("splits", "more"), {"path": "splits/m.jsonl"})
    )
    assert load(project).open_splits == ["dev", "more"]
    assert "# agreed with support" in project.read("lanes/demo/lane.toml")
