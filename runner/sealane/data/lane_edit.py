"""Changing lane.toml from a command, with the author's comments and layout kept."""

from typing import Any

from sealane.data.lane import Lane, parse_lane
from sealane.files import read_text


def edited_lane_file(lane: Lane, table: tuple[str, ...], values: dict[str, Any]) -> bytes:
    """The file with `values` set in `table`, such as ("splits", "dev"). None removes a key.

    The result is checked as any lane is. Call it and write the result under `files.locked(lane.folder)`.
    """
    import tomlkit

    document = tomlkit.parse(read_text(lane.file))
    holder: Any = document
    for depth, key in enumerate(table, 1):
        if key not in holder:
            inline = isinstance(holder, tomlkit.items.InlineTable)
            holder[key] = (
                tomlkit.inline_table() if inline else tomlkit.table(is_super_table=depth < len(table))
            )
        holder = holder[key]
    for key, value in values.items():
        if value is not None:
            holder[key] = value
        elif key in holder:
            del holder[key]
    text = tomlkit.dumps(document)
    parse_lane(lane.workspace, lane.name, text)
    return text.encode()
