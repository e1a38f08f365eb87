"""Lanes in every state that a report must be honest about, and ways to read what is rendered of them."""

import json
from html.parser import HTMLParser
from xml.etree import ElementTree

from sealane import pin_lane, run_lane
from sealane.gate.status import lane_status
from sealane.gate.verify import stored_statuses
from sealane.model.problems import REPORT
from sealane.model.workspace import Workspace
from sealane.render.formats import render_files

HOSTILE = [
    "</script><script>window.hacked = 1</script>",
    "<!--<script>",
    '<img src="x.png" onerror="window.hacked = 1">',
    "a | b \\| c\n\n# heading `code` **bold** [link](x.html) ![image](x.png) www.example.org @name",
    "\x00\x07\x1b[31m\r\ufffe\u202e]]>",
    "=1+1",
    " @SUM(A1)",
    "-2+3",
    "{{ 7 * 7 }} 100% a+b &amp; ü",
]


def run(project, name="demo", **options):
    return run_lane(name, project.root, **options)


def pin(project, reason="first", name="demo"):
    result = pin_lane(name, project.root, reason=reason)
    assert result, result


def status_of_lane(project, name="demo"):
    return lane_status(Workspace(project.root), name, REPORT)


def rendered(project, kind):
    files = render_files(stored_statuses(Workspace(project.root)), kind)
    return {name: b"".join(chunks) for name, chunks in files.items()}


def hostile_lane(project):
    """Hostile text in every place that a user's text can reach, in a run that is wrong and has drifted."""
    cases = [{"id": text, "input": text, "gold": text, "tags": [text]} for text in HOSTILE]
    decider = "def decide(x):\n    return {'answer': %s, 'served': %s, 'trace': {x: %s}}\n"
    answers = json.dumps([*HOSTILE, "no"], ensure_ascii=True)
    project.lane(decider % ("x", "x", "1"), None, cases, contract=f"answers = {answers}")
    project.write("lanes/demo/contract.md", "\n\n".join(HOSTILE) + "\n\n|a|\n|-:|\n|1|\n")
    pin(project, HOSTILE[0])
    project.write("app.py", decider % ("'no'", "x + ' and ' + x", "x"))
    run(project)
    return project


def junit(project, name="demo"):
    return ElementTree.fromstring(rendered(project, "junit")[f"{name}.xml"])


class Html(HTMLParser):
    """A page's tags, and the text that shows with JavaScript off."""

    def __init__(self, page):
        super().__init__()
        self.tags, self._parts = [], []
        self._is_hidden = False
        self.feed(page.decode() if isinstance(page, bytes) else page)
        self.text = " ".join(" ".join(self._parts).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self._is_hidden = tag in ("script", "style")

    def handle_endtag(self, tag):
        self._is_hidden = False

    def handle_data(self, data):
        if not self._is_hidden:
            self._parts.append(data)
