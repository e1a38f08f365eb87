import tomllib

import pytest


def snapshot(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


def test_init_keeps_a_users_files_and_their_names_cause_no_clash(project):
    for name in (
        ".gitignore",
        "runner.py",
        "oracles/__init__.py",
        "reports/__init__.py",
        "lanes/starter/contract.md",
    ):
        project.write(name, "" if "oracles" in name else "MINE = 2\n")
    before = snapshot(project)
    assert "Kept your .gitignore" in project.sealane("init").out
    assert before.items() <= snapshot(project).items()
    project.lane("import reports, runner\ndef decide(x):\n    return x * reports.MINE * runner.MINE // 2\n")
    assert project.sealane("pin", "--reason", "first").code == 0 and project.sealane("verify").code == 0


def test_new_makes_a_lane_that_passes_and_never_overwrites(project):
    project.sealane("init")
    assert project.sealane("new", "my-lane").code == 0 and project.sealane("run", "my-lane").code == 0
    before = snapshot(project)
    again = project.sealane("new", "my-lane")
    assert again.code == 2 and "already exists" in again.err and snapshot(project) == before
    assert [lane["lane"] for lane in project.sealane("list", "--json").json["lanes"]] == [
        "my-lane",
        "starter",
    ]


def test_new_wires_up_a_users_own_function(project):
    project.lane().sealane("new", "mine", "--decider", "app:decide", "--labels", 'the "$team"')
    assert 'labels = "the \\"$team\\""' in project.read("lanes/mine/lane.toml")
    assert "declares no split" in project.sealane("run", "mine").out


@pytest.mark.parametrize(
    "arguments", [["../out"], ["x", "--decider", "a:b"], ["x", "--decider", "a", "--labels", "me"]]
)
def test_new_refuses_bad_usage_and_writes_nothing(project, arguments):
    before = snapshot(project.lane())
    assert project.sealane("new", *arguments).code == 2 and snapshot(project) == before


def test_new_has_a_flag_for_each_way_of_calling(project):
    flags = "--call args --returns value --decline-on ValueError,KeyError --oracle-decline-on OSError"
    comparing = "--compare number --tolerance 0.5 --any-of"
    project.lane().ok("new", "a", "--decider", "a:f", "--oracle", "b:f", *flags.split(), *comparing.split())
    lane = tomllib.loads(project.read("lanes/a/lane.toml"))
    shared = {"call": "args", "returns": "value"}
    assert lane["decider"] == shared | {"python": "a:f", "decline_on": ["ValueError", "KeyError"]}
    assert lane["oracle"] == shared | {"python": "b:f", "decline_on": ["OSError"]}
    assert lane["contract"]["compare"] == {"kind": "number", "tolerance": 0.5, "any_of": True}
    project.ok("new", "b", "--exec", "grep 'a b'", "--decline-exit", 1, "--oracle", "b:f", "--call", "args")
    lane = tomllib.loads(project.read("lanes/b/lane.toml"))
    assert lane["decider"] == {"exec": ["grep", "a b"], "decline_exit": [1]}
    assert lane["oracle"] == {"python": "b:f", "call": "args"}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--exec", "cat", "--call", "args"], "--call"),
        (["--decider", "a:f", "--decline-exit", "1"], "--decline-exit"),
        (["--decider", "a:f", "--oracle-call", "args"], "--oracle-call"),
        (["--decider", "a:f", "--exec", "cat"], "either"),
        (["--exec", "cat 'a"], "quotation"),
        (["--exec", "sort | uniq"], "no shell"),
        (["--decider", "a:f", "--tolerance", "1"], "tolerance"),
    ],
)
def test_new_refuses_a_flag_that_would_have_no_effect(project, flags, words):
    outcome = project.lane().sealane("new", "a", "--labels", "model-labelled", *flags)
    assert outcome.code == 2 and words in outcome.text and not (project.root / "lanes/a").exists()
