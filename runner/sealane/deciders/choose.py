"""Opening the kind of decider that a lane declares. Each kind is imported only when a lane uses it."""

from sealane.data.lane import Lane
from sealane.deciders.base import Decider, Setting
from sealane.deciders.local import LocalDecider
from sealane.workers.roles import Roles


def open_decider(lane: Lane, setting: Setting) -> Decider:
    table = lane.spec.decider
    if setting.scheduler:
        from sealane.deciders.cluster import ClusterDecider

        return ClusterDecider(lane, setting)
    if table.recorded:
        from sealane.deciders.recorded import RecordedDecider

        return RecordedDecider(lane, table.recorded, secret=setting.secret)
    if table.is_remote:
        from sealane.deciders.http_endpoint import HttpEndpoint
        from sealane.deciders.openai_endpoint import OpenAIEndpoint
        from sealane.deciders.remote import RemoteDecider

        if table.http:
            return RemoteDecider(HttpEndpoint(lane, table.http), setting)
        assert table.openai
        return RemoteDecider(OpenAIEndpoint(lane, table.openai), setting)
    return LocalDecider(Roles(lane, setting.hash_seed, setting.secret).decider(), setting.jobs)
