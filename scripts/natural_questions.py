"""Check `compare` and the judge's rates against the published files of ehsk/OpenQA-eval (Kamalloo et al. 2023).

FOLDER holds NQ_DPR.jsonl, NQ_FiD.jsonl, NQ301_human.tsv and NQ301_gpt-4.tsv. A server on 127.0.0.1 stands in for
GPT-4, and replays its published verdicts. The workspace is left in WORKSPACE, which must not exist.

    python scripts/natural_questions.py FOLDER WORKSPACE
"""

import csv
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Rows = list[dict[str, Any]]


def write_lane(root: Path, name: str, compare: str, files: dict[str, Rows]) -> None:
    folder = root / "lanes" / name
    (folder / "splits").mkdir(parents=True)
    (folder / "contract.md").write_text("Answers a question of NQ-open.\n")
    (folder / "lane.toml").write_text(
        'format = 1\ndecider.recorded = "outputs.jsonl"\noracle.labels = "Natural Questions"\n'
        f"[contract.compare]\n{compare}\n[splits.dev]\n"
    )
    for file, rows in files.items():
        (folder / file).write_text("".join(json.dumps(row) + "\n" for row in rows))


def sealane(root: Path, *arguments: str) -> None:
    print("\n$ sealane", *arguments, flush=True)
    subprocess.run([sys.executable, "-m", "sealane", *arguments], cwd=root, check=True)


def read_lines(path: Path) -> Rows:
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


def read_table(path: Path) -> Rows:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def compare_systems(folder: Path, root: Path) -> None:
    for name in ("DPR", "FiD"):
        rows = list(enumerate(read_lines(folder / f"NQ_{name}.jsonl")))
        files = {
            "splits/dev.jsonl": [
                {"id": n, "input": row["question"], "gold": row["answer"]} for n, row in rows
            ],
            "outputs.jsonl": [{"id": n, "output": row["prediction"]} for n, row in rows],
        }
        write_lane(
            root, name.lower(), 'kind = "text"\nany_of = true\nignore = ["articles", "punctuation"]', files
        )
    sealane(root, "compare", "dpr", "fid")


def check_judge(folder: Path, root: Path) -> None:
    labels, verdicts = read_table(folder / "NQ301_human.tsv"), read_table(folder / "NQ301_gpt-4.tsv")
    golds = {row["question"]: row["answer"] for row in read_lines(folder / "NQ_DPR.jsonl")}
    # The files match row for row, though they spell one answer differently. Two verdicts are blank.
    words = {
        (label["Question"], label["Model answer"]): row["Acceptable?"] or row["gpt-4"]
        for label, row in zip(labels, verdicts, strict=True)
    }
    calls = []

    class Replay(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            question, answer = request["messages"][-1]["content"].split("\n")
            calls.append(question)
            choice = {"message": {"content": words[question, json.loads(answer)]}, "finish_reason": "stop"}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"model": "gpt-4", "choices": [choice]}).encode())

        def log_message(self, *_: Any) -> None:
            pass

    probes = [
        {
            "input": row["Question"],
            "response": row["Model answer"],
            "reference": golds.get(row["Question"], "?"),
            "should_pass": row["Acceptable?"] == "Yes",
        }
        for row in labels
    ]
    # The lane itself answers each question with one answer that GPT-4 accepted.
    answers = {question: answer for (question, answer), said in words.items() if said.startswith("Yes")}
    files = {
        "probes.jsonl": probes,
        "splits/dev.jsonl": [
            {"input": question, "gold": golds.get(question, "?"), "id": question} for question in answers
        ],
        "outputs.jsonl": [{"input": question, "output": answer} for question, answer in answers.items()],
    }
    with ThreadingHTTPServer(("127.0.0.1", 0), Replay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoint = f'openai = {{ base_url = "http://127.0.0.1:{server.server_port}/v1", model = "gpt-4" }}'
        keys = f'kind = "judge"\n{endpoint}\nprompt = "{{input}}\\n{{answer}}"\nprobes = "probes.jsonl"'
        write_lane(root, "judged", keys, files)
        for command in (("pin", "judged", "--reason", "first"), ("verify", "judged")):
            calls.clear()
            sealane(root, *command)
            print(f"The server got {len(calls):,} calls.")


if __name__ == "__main__":
    data, workspace = map(Path, sys.argv[1:])
    workspace.mkdir()
    compare_systems(data, workspace)
    check_judge(data, workspace)
