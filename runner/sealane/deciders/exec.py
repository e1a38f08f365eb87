"""The `exec` kind: an ordinary program, started once for each case."""

from sealane.deciders.command import WorkerDecider

KIND = WorkerDecider
