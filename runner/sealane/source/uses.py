"""What Python workers reported that they used. `sealane.workers.watching` is the other end."""

from collections.abc import Iterable
from dataclasses import dataclass, field

Reports = Iterable[tuple[str, str | None]]  # the items of `Loaded`


@dataclass
class Uses:
    """Paths as the code spelled them, by what it did with each."""

    code: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    probed: set[str] = field(default_factory=set)  # it asked whether they exist
    started_process: bool = False

    @classmethod
    def of(cls, loaded: Reports) -> "Uses":
        uses = cls()
        kinds = {"read": uses.read, "write": uses.written, "list": uses.listed, "probe": uses.probed}
        for key, _ in loaded:
            kind, _, path = key.partition(":")
            if kind == "process":
                uses.started_process = True
            elif "\0" not in key:
                kinds.get(kind, uses.code).add(path if kind in kinds else key)
        return uses
