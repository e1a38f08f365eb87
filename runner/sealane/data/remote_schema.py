"""The tables of lane.toml that describe deciders whose code is elsewhere."""

from sealane.data.documents import Closed


class HttpTable(Closed, frozen=True):
    url: str


class OpenAITable(Closed, frozen=True):
    model: str


class RecordedTable(Closed, frozen=True):
    path: str
