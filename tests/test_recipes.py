"""Follows each recipe of docs/recipes.md."""

import json
import re
import shlex

import pytest

from support.project import CHECKOUT

BLOCK = re.compile(r"(?:`(?P<name>[^`]+)`:\n\n)?```\w+\n(?P<body>.*?)```", re.DOTALL)
RECIPES = dict(
    section.split("\n", 1) for section in (CHECKOUT / "docs/recipes.md").read_text("utf-8").split("\n## ")[1:]
)


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_works(project, title):
    (project.root / "lanes").mkdir()
    for name, body in BLOCK.findall(RECIPES[title]):
        if name:
            project.write(name, (project.read(name) if (project.root / name).exists() else "") + body)
            continue
        for command in body.splitlines():
            assert "warning" not in project.ok(*shlex.split(command)[1:]).text.lower()
    counts = project.sealane("run", "--json").lane["counts"]
    if "--hunt" in RECIPES[title]:
        found = [
            json.loads(line)["input"]
            for line in project.read("lanes/versions/splits/found.jsonl").splitlines()
        ]
        assert counts["wrong"] == len(found) == 1 and len(json.dumps(found[0])) < 20
    else:
        assert counts["correct"] == counts["n"] == 2
