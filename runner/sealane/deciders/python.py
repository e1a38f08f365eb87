"""The `python` kind: a function, called in confined workers."""

import dataclasses

from sealane.deciders.command import WorkerDecider
from sealane.workers.launch import Calling, Launcher
from sealane.workers.pool import Pool


class PythonDecider(WorkerDecider):
    @classmethod
    def settings(cls, launcher: Launcher) -> set[str] | None:
        """The function's keyword arguments. One that cannot be loaded says why when it is called."""
        launch = launcher.decider()
        asking = dataclasses.replace(launch, target=".entries:keywords", calling=Calling())
        with Pool(asking, 1) as pool:
            (named,) = pool.map([launch.target], {"call": launch.calling.call})
        return set(named) if isinstance(named, list) else None


KIND = PythonDecider
