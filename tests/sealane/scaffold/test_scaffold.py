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
