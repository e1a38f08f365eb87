"""`verify --base` lists each way in which a branch weakens the gate, and nothing else."""

import json
import re
import shutil
import venv

import pytest

import sealane
from sealane.gate.weakenings import lane_settings, setting_weakenings
from support.environments import Environment
from support.pages import Html, rendered
from support.project import DECIDER, doubling
from support.remote import Server
from support.serving import lane_of

TOML = "lanes/demo/lane.toml"
BUGGY = "def decide(x):\n    return 2 * x + (x > 7)\n"
FUNCTIONS = """\
import app

LIMIT = 100


def same(answer, gold):
    return answer == gold


def check(case, reply):
    return None if reply.get("answer", 0) < LIMIT else "too large"


def enough(split, cases):
    return [] if cases else ["no cases"]


def generate(rng):
    yield {"input": 1}
"""
CONTRACT = 'compare = "mine:same"\ncheck = "mine:check"\nmin_coverage = 0.8\ndata = ["tables/*"]'
MORE = '[splits.more]\n[[guards]]\npython = "mine:enough"\n[generator]\npython = "mine:generate"'
CASES = [{"id": "e", "input": 0, "expect": {"status": "answered"}}, *doubling(10)[1:]]


def start(project):
    project.ok("pin", "--reason", "first")
    project.commit()
    project.git("checkout", "-q", "-b", "work")
    return project


@pytest.fixture
def branch(project):
    project.lane(cases=CASES, contract=CONTRACT, more=MORE).split([{"id": "m", "input": -1}], "more")
    project.write("lanes/demo/mine.py", FUNCTIONS)
    project.write("tables/a.txt", "a")
    project.write("tables/b.txt", "b")
    return start(project)


def review(project, *flags):
    """Pin again, as whoever made the change would, and review it."""
    project.sealane("pin", "--baseline", "--reason", "again")
    project.ok("verify")
    return project.sealane("verify", "--base", "main", "--json", *flags)


def found(outcome):
    return {each["kind"]: each["message"] for lane in outcome.json["lanes"] for each in lane["weakenings"]}


def edit(name, old, new, decider=None):
    def change(project):
        project.replace(name, old, new)
        if decider:
            project.write("app.py", decider)

    return change


def with_cases(cases, decider=DECIDER):
    return lambda project: (project.split(cases), project.write("app.py", decider))


def failing(**changes):
    return [case | changes if case["input"] > 7 else case for case in CASES]


WEAKENINGS = [
    (with_cases(CASES[:8], BUGGY), "case_removed", "2 cases removed, and today's code gets all 2 wrong"),
    (with_cases(CASES[:9]), "case_removed", "1 case removed, and today's code gets it right"),
    (with_cases(failing(input=3, gold=6), BUGGY), "input_changed", "gets all 2 wrong"),
    (with_cases([{"id": "e", "input": 0}, *CASES[1:]]), "expect_changed", "in 1 case"),
    (
        with_cases(CASES, "def decide(x):\n    return None if x > 7 else 2 * x\n"),
        "now_declined",
        "2 cases went",
    ),
    (with_cases(CASES, BUGGY), "baseline_grown", "grew by 2 cases"),
    (edit(TOML, "[splits.more]", ""), "split_removed", "split more removed"),
    (edit(TOML, '[[guards]]\npython = "mine:enough"', ""), "guard_removed", "mine:enough"),
    (edit(TOML, "0.8", "0.5"), "floor_lowered", "from 80.0% to 50.0%"),
    (edit(TOML, "[splits.more]", "[splits.more]\nmin_coverage = 0.1"), "floor_lowered", "split more"),
    (edit(TOML, '"mine:same"', '"contains"'), "comparator_changed", '"contains"'),
    (edit(TOML, 'check = "mine:check"', ""), "check_changed", "not set"),
    (
        edit(TOML, 'python = "oracles.demo:derive"', 'python = "oracles.demo:derive"\nfields = ["unit"]'),
        "oracle_changed",
        "fields",
    ),
    (edit(TOML, "app:decide", "app:other", DECIDER + "other = decide\n"), "decider_repointed", "app:other"),
    (edit(TOML, "[contract]", '[contract]\npin = "outcomes"'), "less_pinned", "outcomes"),
    (edit(TOML, "tables/*", "tables/a*"), "data_narrowed", "tables/b.txt"),
    (edit(TOML, "[decider]", '[decider]\nread = ["splits"]'), "grant_widened", "splits"),
    (edit(TOML, "[contract]", '[contract]\ndecline_words = ["no"]'), "setting_changed", "decline_words"),
    (edit("lanes/demo/mine.py", "answer == gold", "True", BUGGY), "comparator_changed", "mine.py"),
    (edit("lanes/demo/mine.py", "answer == gold", "True", BUGGY), "fails_as_it_was", "gets all 2 wrong"),
    (
        edit("lanes/demo/mine.py", "def generate", "same = lambda a, b: True\ndef generate"),
        "comparator_changed",
        "mine.py",
    ),
    (edit("lanes/demo/mine.py", "LIMIT = 100", "LIMIT = 999"), "check_changed", "mine.py"),
    (edit("lanes/demo/mine.py", '["no cases"]', "[]"), "guard_changed", "mine:enough"),
    (edit("oracles/demo.py", "x + x", "x - -x"), "oracle_changed", "oracles/demo.py"),
    (lambda project: project.write("oracles/__init__.py", "import sys\n"), "oracle_changed", "also loads"),
]


@pytest.mark.parametrize(("change", "kind", "words"), WEAKENINGS, ids=[kind for _, kind, _ in WEAKENINGS])
def test_a_weakening_is_listed_and_fails(branch, change, kind, words):
    change(branch)
    outcome = review(branch)
    assert outcome.code == 1 and words in found(outcome)[kind], outcome


@pytest.mark.parametrize(
    ("changes", "kind"),
    [
        ({"gold": 17}, "gold_changed"),
        ({"quarantine": "unsure"}, "quarantine_added"),
        ({"decline": True}, "gold_changed"),
    ],
)
def test_labels_cannot_be_bent_to_a_bug(project, changes, kind):
    start(project.lane(oracle=None, cases=doubling(9)))
    last = {"id": "c8", "input": 8} | ({} if "decline" in changes else {"gold": 16}) | changes
    project.split([*doubling(8), last])
    project.write(
        "app.py",
        BUGGY if "decline" not in changes else "def decide(x):\n    return 2 * x if x < 8 else None\n",
    )
    assert "dev/c8" in project.ok("pin", "--reason", "bent").out
    (weakening,) = review(project).lane["weakenings"]
    assert (weakening["kind"], weakening["cases"]) == (kind, ["dev/c8"])
    assert weakening["message"].endswith("declines it" if "decline" in changes else "gets it wrong")


def test_an_oracle_that_is_steered_by_a_file_is_caught(project):
    project.write("factor.txt", "2")
    oracle = "def derive(x):\n    return x * int(open('factor.txt').read())\n"
    start(project.lane(oracle=oracle, cases=[{"id": "a", "input": 5}]))
    project.write("factor.txt", "3")
    project.write("app.py", DECIDER.replace("2", "3"))
    assert list(found(review(project))) == ["oracle_changed", "gold_changed"]


def test_an_oracle_that_is_steered_from_outside_the_commits_is_caught_by_its_gold(project):
    project.write(".gitignore", ".sealane\nfactor.txt\n")
    project.write("factor.txt", "2")
    oracle = "def derive(x):\n    return x * int(open('factor.txt').read())\n"
    start(project.lane(oracle=oracle, cases=[{"id": "a", "input": 5}]))
    project.write("factor.txt", "3")
    project.write("app.py", DECIDER.replace("2", "3"))
    assert found(review(project)) == {
        "gold_changed": "the gold changed in 1 case, and by the earlier gold today's code gets it wrong"
    }


def test_the_files_that_the_gate_reads_count_and_those_of_its_decider_do_not(project):
    functions = """
        import app, subprocess

        def check(case, reply):
            return None if reply["answer"] < int(open("limit").read()) else "too large"

        def poison(split, cases):
            numbers = subprocess.check_output(["cat", "fixtures"]).split()
            return ["bad" for x in map(int, numbers) if app.decide(x) != 2 * x]
    """
    decider = "def decide(x):\n    return x * int(open('factor').read())\n"
    project.lane(decider, contract='check = "mine:check"', more='[[guards]]\npython = "mine:poison"')
    for name, text in {
        "lanes/demo/mine.py": functions,
        "limit": "99",
        "fixtures": "7 8",
        "factor": "2",
    }.items():
        project.write(name, text)
    start(project).write("factor", "02")
    assert found(review(project)) == {}
    project.write("limit", "999")
    project.write("fixtures", "7")
    assert found(review(project)) == {
        "check_changed": "what the check reads changed: limit",
        "guard_changed": "what a guard reads changed: fixtures",
    }


@pytest.mark.parametrize("how", ["editable", "installed", "above the workspace"])
def test_the_base_is_judged_by_its_own_copy_of_a_package(project, how):
    top = project.root
    project.commit()
    environment = Environment(top / ".venv")
    (top / ".gitignore").write_text(".venv\n.sealane\n__pycache__\n")
    table = f'python = "app:decide"\ninterpreter = "{top}/.venv/bin/python"'

    def put(source):
        (top / "src").mkdir(exist_ok=True)
        (top / "src/checks.py").write_text(source)
        if how == "installed":
            environment.install("checks", "1", {"checks.py": source}, local=True)

    if how == "editable":
        (environment.site / "checks.pth").write_text(str(top / "src"))
    elif how == "above the workspace":
        project.root, table = top / "evals", f'{table}\npath = ["../src"]'
        project.root.mkdir()
    put("def same(answer, gold):\n    return answer == gold\n")
    project.lane(cases=doubling(10), decider_table=table, contract='compare = "checks:same"')
    project.ok("pin", "--reason", "first")
    for command in (["add", "--all"], ["commit", "-qm", "first"], ["checkout", "-qb", "work"]):
        project.git(*command)
    assert found(review(project)) == {}
    put("def same(answer, gold):\n    return True\n")
    project.write("app.py", BUGGY)
    assert list(found(review(project))) == ["comparator_changed", "fails_as_it_was"]


@pytest.mark.parametrize("pin", ["all", "outcomes"])
def test_an_edited_output_of_a_recorded_lane_is_listed_and_an_added_one_is_not(project, pin):
    def outputs(*answers):
        rows = (json.dumps({"id": f"c{at}", "out": answer}) for at, answer in enumerate(answers))
        project.write("lanes/demo/out.jsonl", "\n".join(rows))
        project.split(doubling(len(answers)))

    table = 'recorded = {path = "out.jsonl", id = "id", answer = "out"}'
    project.lane(oracle=None, decider_table=table, contract=f'pin = "{pin}"')
    outputs(0, 2, 5, 7)
    project.ok("pin", "--baseline", "--reason", "start")
    start(project)
    outputs(0, 2, 5, 7, 8)
    assert found(review(project)) == {}
    outputs(0, 2, 4, 7, 8)
    (weakening,) = review(project).lane["weakenings"]
    assert (weakening["kind"], weakening["cases"]) == ("recording_replaced", ["dev/c2"])


HARMLESS = {
    "nothing": lambda project: None,
    "cases added": with_cases([*CASES, {"id": "new", "input": 20}]),
    "reordered": with_cases(CASES[::-1]),
    "renamed and tagged": with_cases([case | {"id": f"x{case['id']}", "tags": ["t"]} for case in CASES]),
    "expect added": with_cases([case | {"expect": {"status": "answered"}} for case in CASES]),
    "refactored": with_cases(CASES, "def twice(x):\n    return x << 1\n\ndecide = twice\n"),
    "served text": with_cases(CASES, "def decide(x):\n    return {'answer': 2 * x, 'served': 'Here.'}\n"),
    "lane added": lambda project: (project.lane(name="other"), project.write("app.py", DECIDER)),
    "split added": lambda project: (
        project.split([{"id": "n", "input": 30}], "new"),
        project.replace(TOML, "[splits.more]", "[splits.more]\n[splits.new]\nmin_coverage = 0.1"),
    ),
    "guard added": lambda project: (
        project.replace(TOML, "[generator]", '[[guards]]\npython = "mine:second"\n[generator]'),
        project.replace(
            "lanes/demo/mine.py",
            "import app",
            "import app, functools, re\nfrom typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import os\n"
            "@functools.cache\ndef once():\n    re.purge()\ndef second(split, cases):\n    once()\n",
        ),
    ),
    "floor raised": edit(TOML, "0.8", "0.9"),
    "summary": edit(TOML, "format = 1", 'format = 1\nsummary = "Doubles."'),
    "default spelled out": edit(TOML, "[contract]", '[contract]\npin = "all"\ndecline_words = []'),
    "data widened": edit(TOML, "tables/*", "tables"),
    "commented": edit(
        "lanes/demo/mine.py",
        "    return answer == gold",
        '    """Equal."""\n    return (answer == gold)  # so',
    ),
    "generator": edit("lanes/demo/mine.py", '{"input": 1}', '{"input": 2}'),
}


@pytest.mark.parametrize("change", HARMLESS)
def test_a_harmless_change_lists_nothing(branch, change):
    HARMLESS[change](branch)
    outcome = review(branch)
    assert (outcome.code, found(outcome), outcome.json["approval"]) == (0, {}, None), outcome


def test_fixing_a_known_failure_lists_nothing(project):
    project.lane(BUGGY, cases=doubling(10)).ok("pin", "--baseline", "--reason", "start")
    start(project).write("app.py", BUGGY.replace("7", "8"))
    outcome = review(project)
    assert (outcome.code, outcome.lane["status"], found(outcome)) == (0, "baseline", {})


def test_a_key_that_nobody_has_weighed_is_a_weakening(project):
    lane = lane_of(project.lane())
    settings = lane_settings(lane)
    (weakening,) = setting_weakenings(settings, settings | {"contract": {"later": 1}}, lane)
    assert weakening.kind == "setting_changed"


def test_of_two_long_tables_it_names_the_key_that_differs(project):
    lane = lane_of(project.lane())
    before, after = (
        lane_settings(lane) | {"contract": {"compare": {"openai": {"base_url": "x" * 99, "model": model}}}}
        for model in ("strict", "lax")
    )
    (weakening,) = setting_weakenings(before, after, lane)
    assert weakening.message.endswith('contract.compare.openai.model was "strict", and is "lax"')


def test_a_judges_limits_and_a_spelled_out_no_match_list_nothing(project):
    lane = lane_of(project.lane())
    before = lane_settings(lane) | {"contract": {"compare": {"kind": "judge", "openai": {"model": "m"}}}}
    after = before | {
        "contract": {"compare": {"kind": "judge", "openai": {"model": "m", "retries": 1}}},
        "decider": before["decider"] | {"no_match": "error"},
    }
    assert list(setting_weakenings(before, after, lane)) == []


def test_a_lane_that_is_removed_with_its_pin_is_missed(project):
    start(project.lane().lane(name="other"))
    shutil.rmtree(project.root / "lanes/other")
    (project.root / "lanes/registry.toml").unlink()
    assert found(review(project)) == {"lane_removed": "lane other removed"}
    assert "lane other removed" in rendered(project, "md")["index.md"].decode()
    shutil.rmtree(project.root / "lanes/demo")
    (project.root / "lanes/registry.toml").unlink()
    assert project.sealane("verify", "--base", "main").code == 1


def test_holdouts_and_their_holders(vault):
    start(vault.sealed())
    assert found(review(vault)) == {}
    vault.keygen("second")
    assert set(found(review(vault))) == {"signers_changed", "recipients_changed"}
    shutil.rmtree(vault.root / "holdout")
    assert "holdout held removed" in found(review(vault.lane())).values()


def test_a_failed_look_is_not_cleared_by_an_edit(vault):
    start(vault.sealed())
    vault.write("app.py", "def decide(x):\n    return 2 * x + (abs(x) > 20)\n")
    assert vault.sealane("run", "--sealed").code == 1
    vault.write("app.py", vault.read("app.py") + "EDITED = True\n")
    assert list(found(review(vault))) == ["failure_relabelled"]
    vault.write("app.py", DECIDER)
    vault.ok("run", "--sealed")
    assert found(review(vault)) == {}


def test_a_stand_in_for_the_decider_is_listed_and_a_move_is_not(project):
    project.lane(decider_table='python = "app:decide"\npath = ["src"]')
    (project.root / "app.py").rename(project.write("src/app.py", ""))
    start(project).write("app.py", DECIDER)
    project.write("src/app.py", BUGGY)
    assert "loads app.py in place of src/app.py" in found(review(project))["decider_repointed"]
    (project.root / "src/app.py").unlink()
    assert found(review(project)) == {}


def test_a_recording_that_was_replaced(project):
    with Server() as server:
        start(project.lane(oracle=None, decider_table=server.table("http"), contract='compare = "number"'))
    project.replace("reports/demo.recording.jsonl", '"answer":2}', '"answer":"2"}')
    recording = sealane.base.canonical.sha256((project.root / "reports/demo.recording.jsonl").read_bytes())
    old = next(
        line for line in project.read("lanes/registry.toml").splitlines() if line.startswith("recording")
    )
    project.replace("lanes/registry.toml", old, f'recording = "{recording}"')
    shutil.rmtree(project.root / ".sealane")
    assert found(review(project)) == {"recording_replaced": "1 of the recorded replies replaced"}


def test_a_recorded_functions_file_may_change_but_not_leave_the_repository(project):
    reads = "def decide(x):\n    return x * int(open('factor.txt').read())\n"
    project.lane(reads, decider_table='python = "app:decide"\nrecord = true').write("factor.txt", "2")
    start(project).write("factor.txt", "2\n")
    assert found(review(project)) == {}
    project.git("rm", "-qf", "factor.txt")
    project.write(".gitignore", "factor.txt\n")
    assert "factor.txt" in found(project.sealane("verify", "--base", "main", "--json"))["data_narrowed"]


def test_a_recorded_function_may_be_fixed_through_a_file(project):
    reads = "def decide(x):\n    return 2 * x + (x > int(open('limit.txt').read()))\n"
    project.lane(reads, decider_table='python = "app:decide"\nrecord = true').write("limit.txt", "2")
    project.ok("pin", "--baseline", "--reason", "first")
    project.commit()
    project.write("limit.txt", "9")
    assert found(review(project)) == {}


def test_data_may_move_but_not_out_of_sight(project):
    project.lane(contract='data = ["old.txt"]').write("old.txt", "2")
    start(project).git("mv", "old.txt", "new.txt")
    project.replace(TOML, "old.txt", "new.txt")
    assert found(review(project)) == {}
    project.replace(TOML, 'data = ["new.txt"]', "")
    assert found(review(project)) == {"data_narrowed": "`data` no longer covers old.txt"}


def test_a_module_of_the_decider_that_a_guard_uses_may_become_a_package(project):
    project.lane(more='[[guards]]\npython = "mine:enough"').write("lanes/demo/mine.py", FUNCTIONS)
    start(project).git("rm", "-q", "app.py")
    project.write("app/__init__.py", "from app.core import decide\n")
    project.write("app/core.py", DECIDER)
    assert found(review(project)) == {}


def test_a_guard_may_inspect_the_decider_of_another_lane(project):
    scans = "def scan(split, cases):\n    return ['bad'] if 'eval' in open('other.py').read() else []\n"
    project.lane(more='[[guards]]\npython = "mine:scan"').write("lanes/demo/mine.py", scans)
    project.write("other.py", DECIDER)
    shutil.copytree(project.root / "lanes/demo", project.root / "lanes/second")
    project.replace("lanes/second/lane.toml", "app:decide", "other:decide")
    start(project).replace("other.py", "x * 2", "2 * x")
    assert found(review(project)) == {}


@pytest.mark.parametrize(
    "expose",
    [
        lambda project: project.git("mv", "cases.csv", "renamed.csv"),
        lambda project: project.git("rm", "-q", "lanes/demo/sources.json"),
        edit(TOML, "[contract]", '[contract]\ndata = ["*.csv"]'),
    ],
    ids=["renamed", "note removed", "listed as data"],
)
def test_the_file_that_gold_was_imported_from_stays_hidden(project, expose):
    for name in ("cases.csv", "readable all along.csv"):
        project.lane().write(name, "input,gold\na,aa\nb,bb\n")
    project.ok("split", "import", "cases.csv", "--lane", "demo", "--split", "more")
    assert found(review(start(project))) == {}
    expose(project)
    assert re.search(r"read (cases|renamed).csv, from which gold", found(review(project))["grant_widened"])


def test_an_approval_names_one_list_and_a_further_weakening_voids_it(branch):
    branch.replace("lanes/demo/mine.py", "LIMIT = 100", "LIMIT = 101")
    approval = review(branch).json["approval"]
    assert review(branch, "--approve", approval).code == 0
    assert sealane.verify_lane("demo", branch.root, base="main", approve=approval)
    assert review(branch, "--approve", approval[:-1]).code == 1
    branch.replace("lanes/demo/mine.py", "LIMIT = 101", "LIMIT = 999")
    assert review(branch, "--approve", approval).code == 1
    assert branch.sealane("verify", "--approve", approval).code == 2


def test_an_approved_case_cannot_be_weakened_again(project):
    start(project.lane(oracle=None, cases=doubling(10)))
    project.write("app.py", BUGGY.replace("7", "8"))
    last = {"id": "c9", "input": 9, "gold": 19}
    approvals = set()
    for case in (last, last | {"quarantine": "unsure"}):
        project.split([*doubling(9), case])
        approvals.add(review(project).json["approval"])
    project.split(doubling(9))
    project.replace(TOML, "[splits.dev]", "[splits.new]\n[splits.dev]")
    project.write("app.py", DECIDER)
    for moved in (doubling(11)[9:], doubling(11)[10:]):
        project.split(moved, "new")
        approvals.add(review(project).json["approval"])
    assert len(approvals) == 4


def test_a_renamed_lane_says_what_it_kept_and_its_approval_ends_there(project):
    start(project.lane(cases=doubling(10)))
    (project.root / "lanes/demo").rename(project.root / "lanes/new")
    (project.root / "lanes/registry.toml").unlink()
    approval = review(project).json["approval"]
    project.split(doubling(8), lane="new")
    project.write("app.py", BUGGY)
    outcome = review(project, "--approve", approval)
    assert outcome.code == 1 and "(8 of 10 cases kept unchanged in new)" in found(outcome)["lane_removed"]


def test_nor_can_cases_that_went_to_a_new_lane_be_dropped_there(project):
    start(project.lane(cases=doubling(10)))
    project.lane(cases=doubling(5)).lane(cases=doubling(10)[5:], name="new")
    approval = review(project).json["approval"]
    project.split(doubling(8)[5:], lane="new")
    outcome = review(project, "--approve", approval)
    assert outcome.code == 1 and "(3 of 5 cases kept unchanged in new)" in found(outcome)["case_removed"]


def test_a_further_reader_is_stricter_and_one_fewer_is_not(project):
    lane = lane_of(project.lane())
    two, three = (
        lane_settings(lane) | {"readers": {"python": list(names), "count": len(names)}}
        for names in ("ab", "abc")
    )
    assert [len(list(setting_weakenings(*pair, lane))) for pair in ((two, three), (three, two))] == [0, 2]


@pytest.mark.parametrize("how", ["ignored", "submodule"])
def test_cases_that_the_commit_does_not_hold_are_compared_too(project, how):
    project.lane(cases=doubling(10))
    inside = ("-C", "lanes/demo/splits")
    if how == "ignored":
        project.write(".gitignore", "splits/\n")
    else:
        project.replace(TOML, "[contract]", '[contract]\ncheck = "splits.mine:check"')
        project.write("lanes/demo/splits/mine.py", FUNCTIONS)
        for step in (("init", "-q"), ("add", "."), ("commit", "-qm", "Cases")):
            project.git(*inside, *step)
    assert found(review(start(project))) == {}
    with_cases(doubling(8), BUGGY)(project)
    if how == "submodule":
        project.replace("lanes/demo/splits/mine.py", "100", "999")
        project.git(*inside, "commit", "-qam", "Fewer")
    listed = found(review(project))
    assert listed["case_removed"] == "2 cases removed, and today's code gets all 2 wrong"
    assert ("check_changed" in listed) == (how == "submodule")


def test_a_workspace_that_moved_is_compared_with_itself(project):
    start(project.lane(oracle=None, cases=doubling(10)))
    with_cases(doubling(8), BUGGY)(project)
    (project.root / "service").mkdir()
    project.git("mv", "lanes", "reports", "app.py", "service")
    project.ok("-C", "service", "pin", "--reason", "moved")
    assert list(found(project.sealane("-C", "service", "verify", "--base", "main", "--json"))) == [
        "case_removed"
    ]


def test_an_environment_that_git_does_not_ignore_is_lent_to_the_base(project):
    project.lane(oracle_table='python = "oracles.demo:derive"\ninterpreter = "env/bin/python"')
    venv.create(project.root / "env", symlinks=True)
    start(project).git("rm", "-rq", "--cached", "env")
    project.git("commit", "-qm", "Leave the environment out")
    project.git("branch", "-f", "main")
    assert found(review(project)) == {}


def test_a_longer_timeout_is_listed_only_if_it_is_needed(project):
    start(project.lane(decider_table='python = "app:decide"\ntimeout = 2'))
    project.replace(TOML, "timeout = 2", "timeout = 600")
    project.write("app.py", "import time\ndef decide(x):\n    time.sleep(2.5 * (x == 1))\n    return 2 * x\n")
    project.ok("pin", "--reason", "slower")
    assert list(found(project.sealane("verify", "--base", "main", "--json"))) == ["fails_as_it_was"]


def test_a_threshold_that_withholds_known_failures_lists_nothing(project):
    unsure = "def decide(x):\n    return {'answer': min(2 * x, 16), 'confidence': 1 / (x + 1)}\n"
    project.lane(unsure, cases=doubling(10), contract="min_coverage = 0.5")
    project.ok("pin", "--baseline", "--reason", "start")
    start(project).replace(TOML, "[contract]", "[contract]\nmin_confidence = 0.105")
    assert found(review(project)) == {}


def test_a_merge_that_is_being_committed_is_not_blamed_for_what_it_brings(branch):
    branch.commit("Work")
    branch.git("checkout", "-q", "main")
    branch.split(CASES[:9])
    branch.ok("pin", "--reason", "fewer")
    branch.commit()
    branch.git("checkout", "-q", "work")
    branch.git("merge", "--no-commit", "main")
    assert found(review(branch)) == {}


def test_what_landed_on_main_meanwhile_does_not_look_removed(branch):
    branch.git("checkout", "-q", "main")
    branch.split([*CASES, {"id": "new", "input": 20}])
    branch.ok("pin", "--reason", "more")
    branch.commit()
    branch.git("checkout", "-q", "work")
    assert review(branch).code == 0


def test_a_base_that_cannot_be_read_is_bad_input(branch, tmp_path):
    branch.commit("one")
    branch.git(
        "clone", "-q", "--depth", "1", "--no-single-branch", branch.root.as_uri(), tmp_path / "shallow"
    )
    for folder, base in (
        (tmp_path / "shallow", "origin/main"),
        (branch.root, "absent"),
        (branch.root, "--all"),
    ):
        outcome = branch.sealane("-C", folder, "verify", f"--base={base}")
        assert outcome.code == 2 and "fetch-depth: 0" in outcome.err


def test_a_base_whose_lane_is_broken_needs_approval(project):
    project.lane().ok("pin", "--reason", "first")
    project.replace(TOML, "[oracle]", "[oracle]\ntypo = 1")
    project.commit()
    outcome = review(project.lane())
    assert list(found(outcome)) == ["base_broken"]
    assert review(project, "--approve", outcome.json["approval"]).code == 0
    project.split(doubling(2))
    assert review(project, "--approve", outcome.json["approval"]).code == 1


def test_every_view_leads_with_the_list_until_the_next_run(branch):
    with_cases(CASES[:8], BUGGY)(branch)
    words = "2 cases removed, and today's code gets all 2 wrong"
    assert words in branch.ok("pin", "--reason", "again").out.split("lane  ")[0]
    assert words in branch.sealane("verify", "--base", "main").out.split("lane  ")[0]
    assert words in rendered(branch, "md")["index.md"].decode().split("| Lane")[0]
    for page in rendered(branch, "html").values():
        assert words in Html(page).text.split("Coverage")[0] and "Weakened" in Html(page).text
    branch.ok("run")
    assert words not in rendered(branch, "md")["index.md"].decode()


def test_a_decider_that_spells_out_its_cases_is_pointed_out(project):
    cases = [{"id": "q", "input": "What is the Capital of Peru?", "gold": "Lima"}]
    start(project.lane("def decide(x):\n    return 'Lima'\n", None, cases))
    project.write(
        "app.py", "def decide(x):\n    return {'what is the capital of peru?': 'Lima'}[x.lower()]\n"
    )
    outcome = review(project)
    assert (
        outcome.code == 0 and 'app.py now spells out the input of 1 case: "dev/q"' in outcome.lane["warnings"]
    )
