"""Writing a calibrated threshold into lane.toml."""

from sealane.calibration.calibrate import Calibration
from sealane.data.lane import Lane
from sealane.data.lane_edit import edited_lane_file
from sealane.files import locked, write_atomic


def settings_to_adopt(lane: Lane, calibration: Calibration) -> dict[str, float]:
    """The threshold, and a coverage floor if the lane needs one. A floor that the lane sets is never lowered."""
    assert calibration.threshold is not None
    settings = {"min_confidence": calibration.threshold}
    floors = [
        min(100 * counts.covered // counts.answerable, 99) if counts.answerable else 99
        for split, counts in calibration.whole.items()
        if counts.declined and lane.spec.splits[split].min_coverage is None
    ]
    if floors and lane.spec.contract.min_coverage is None:
        settings["min_coverage"] = min(floors) / 100
    return settings


def adopt(lane: Lane, settings: dict[str, float]) -> None:
    with locked(lane.folder):
        write_atomic(lane.file, edited_lane_file(lane, ("contract",), settings))
