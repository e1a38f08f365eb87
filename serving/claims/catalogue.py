"""Print what a proposer can cite, one JSON object a line: `python -m serving.claims.catalogue`."""

import json
import signal
import sys

import msgspec

from serving.claims.corpus import served_corpus
from serving.data_files import DataError


def main() -> int:
    try:
        corpus = served_corpus()
    except DataError as error:
        print(error, file=sys.stderr)
        return 2
    for record in corpus.records.values():
        print(json.dumps({**msgspec.structs.asdict(record), "sha256": corpus.content_hashes[record.id]}))
    for rule in corpus.ratified_rules.values():
        print(json.dumps(msgspec.structs.asdict(rule)))
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly when piped into `head`
    sys.exit(main())
