"""The guard that a `recorded` decider's outputs are not the gold itself."""

import filecmp
from collections.abc import Iterator

from sealane.base.errors import InputError
from sealane.base.files import display_path
from sealane.base.text import brief
from sealane.model.lane import Lane
from sealane.model.sources import import_sources


def gold_as_outputs(lane: Lane) -> Iterator[str]:
    """A problem if the outputs are the gold column of a split, of a split's source, or of a copy of either."""
    if not lane.outputs_name or not (path := lane.folder / lane.outputs_name).is_file():
        return
    with_gold = import_sources(lane.workspace) | {
        lane.split_path(split): {"gold"} for split in lane.open_splits
    }
    same = {
        file: names for file, names in with_gold.items() if file.is_file() and filecmp.cmp(path, file, False)
    }
    if not same:
        return
    from sealane.tables.outputs import read_outputs, recorded_table

    try:
        column = str(read_outputs(path, recorded_table(lane))[1].fields["answer"])
    except InputError:
        return  # The decider says why.
    for file, names in same.items():
        if any(column == name or column.startswith((f"{name}.", f"{name}[")) for name in names):
            yield (
                f"the decider's outputs are column {brief(column, 60)} of {display_path(path)}, which is the gold "
                f"of {display_path(file)}, so they can never be wrong. Name the column of your system's outputs."
            )
            return
