"""The files that each format makes of a workspace's lanes."""

from collections.abc import Callable, Iterable, Sequence

from sealane.gate.status import LaneStatus
from sealane.model.report_folder import file_name
from sealane.render import frames, junit, markdown

ENDINGS = {"html": "html", "md": "md", "junit": "xml", "csv": "csv", "parquet": "parquet"}


def render_files(statuses: Sequence[LaneStatus], kind: str) -> dict[str, Iterable[bytes]]:
    """By file name. The index, where the format has one, comes first. A lane's file is made as it is read."""
    files: dict[str, Iterable[bytes]] = {}
    render: Callable[[LaneStatus], Iterable[bytes]]
    if kind == "html":
        from sealane.render import pages

        files["index.html"], render = [pages.index_page(statuses)], pages.lane_page
    elif kind == "md":
        files["index.md"], render = [markdown.index(statuses).encode()], _markdown_file
    else:
        render = {"junit": junit.junit_file, "csv": frames.csv_file, "parquet": frames.parquet_file}[kind]
    return files | {file_name(status.name, ENDINGS[kind]): render(status) for status in statuses}


def _markdown_file(status: LaneStatus) -> list[bytes]:
    return [markdown.lane_section(status).encode()]
