import ast
from pathlib import Path

import pytest

from lanes.verified_serving.source_scan import scan, scan_tree

ROOT = Path(__file__).parents[2]
FOLDERS = ["runner", "serving", "oracles", "lanes", "scripts"]


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_project_has_no_other_route_to_verified(folder):
    assert list((ROOT / folder).rglob("*.py"))
    assert list(scan_tree(ROOT / folder)) == []


def test_there_is_exactly_one_epistemic_state():
    sources = {path: path.read_text("utf-8") for name in FOLDERS for path in (ROOT / name).rglob("*.py")}
    homes = [
        path.relative_to(ROOT).as_posix()
        for path, source in sources.items()
        if "EpistemicState" in source
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ClassDef) and node.name == "EpistemicState"
    ]
    assert homes == ["runner/sealane/verified.py"]


@pytest.mark.parametrize(
    "bypass",
    [
        "state = EpistemicState.VERIFIED",
        "claim = DisclosureClaim.VERIFIED",
        "state = sealane.verified.EpistemicState.VERIFIED",
        "state = EpistemicState('verified')",
        "state = EpistemicState(text)",
        "state = EpistemicState['VERI' + 'FIED']",
        "state = getattr(EpistemicState, name)",
        "state = getattr(verified, 'EpistemicState')(text)",
        "state = EpistemicState.__members__[name]",
        "state = next(iter(EpistemicState))",
        "first, *others = DisclosureClaim",
        "State = EpistemicState",
        "from sealane.verified import EpistemicState as State",
        "state = EpistemicState.INFERRED.VERIFIED",
        "state = type(other)('verified')",
        "state = other.__class__('verified')",
        "state = type(EpistemicState.INFERRED)(text)",
        "disclosure = Disclosure(state, claim)",
        "from sealane.verified import Disclosure as Shown",
        "disclosure = Disclosure._make(parts)",
        "better = disclosure._replace(state=other)",
        "State = type(disclosure.state)",
        "def f(state: EpistemicState = EpistemicState.VERIFIED): ...",
        "found = (state := EpistemicState.VERIFIED) is other",
        "class EpistemicState(Enum): ...",
        "EpistemicState = Enum('State', names)",
    ],
)
def test_a_planted_bypass_is_found(bypass, tmp_path):
    planted = tmp_path / "serving" / "deep" / "shortcut.py"
    planted.parent.mkdir(parents=True)
    planted.write_text(f"import os\n{bypass}\n")
    findings = list(scan_tree(tmp_path / "serving"))
    assert findings
    assert all(finding.startswith("serving/deep/shortcut.py:2: ") for finding in findings)


@pytest.mark.parametrize(
    "source",
    [
        "from sealane.verified import EpistemicState",
        "state = disclosure_for_verification(result).state",
        "state = EpistemicState.EVIDENCED",
        "shown = state is EpistemicState.VERIFIED",
        "verdict = VerificationVerdict.VERIFIED",
        "def f(state: EpistemicState | None) -> list[DisclosureClaim]: ...",
        "known = isinstance(state, EpistemicState)",
    ],
)
def test_plain_uses_pass(source):
    assert list(scan(source)) == []


@pytest.mark.parametrize("source", ["reply = {'status': 'verified'}", "served = f'[Verified] {answer}'"])
def test_serving_code_may_not_spell_out_the_label(source):
    assert list(scan(source, is_serving=True)) == ["1: the label is written by hand"]
    assert list(scan(source)) == []
