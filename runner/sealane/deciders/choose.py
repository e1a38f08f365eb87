"""Opening the kind of decider that a lane declares."""

from sealane.data.lane import Lane
from sealane.deciders.base import Decider, Setting
from sealane.deciders.local import LocalDecider
from sealane.workers.roles import Roles


def open_decider(lane: Lane, setting: Setting) -> Decider:
    return LocalDecider(Roles(lane, setting.hash_seed, setting.secret).decider(), setting.jobs)
