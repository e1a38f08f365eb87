"""Lanes with labelled gold, for tests of how code is called and how its answers are compared."""

import json


def labelled(project, code, pairs, keys="", *, kind='python = "app:decide"', contract=""):
    """The cases are c0, c1 and so on, one for each pair of an input and its gold."""
    width = len(str(len(pairs) - 1))
    cases = [{"id": f"c{n:0{width}}", "input": given, "gold": gold} for n, (given, gold) in enumerate(pairs)]
    return project.lane(code, None, cases, decider_table=f"{kind}\n{keys}", contract=contract)


def notes(project):
    return json.loads(project.read(".sealane/runs/demo/run.json")).get("notes", {}).get("dev", {})


def warnings(project):
    return " ".join(json.loads(project.read(".sealane/runs/demo/run.json")).get("warnings", []))


def not_correct(project):
    return {name: outcome for name, outcome in project.outcomes().items() if outcome != "correct"}
